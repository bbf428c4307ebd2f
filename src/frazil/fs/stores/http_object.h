// Reading one object over HTTP, in ranges of one version. Each answer's tag and size are held
// against the first that was seen.
//
// A web server may lack ranges, sizes or tags. Its file is then fetched once, to the spill
// directory.
#pragma once

#include "frazil/fs/file_system.h"
#include "frazil/fs/http/service.h"

namespace frazil {

struct ObjectPlace {
  std::shared_ptr<const http::Service> service;
  std::string url;  // As messages may show it.
  std::string key = {};
};

// Makes no request until it is read. With an empty `tag`, the first answer's counts.
ScanFile listed_object(ObjectPlace place, size_t size, std::string tag,
                       const SearchOptions& options);

// None if there is no such object.
std::optional<FileInfo> stat_object(const ObjectPlace& place);

// Opens an object of which nothing is known. Its one request also brings the bytes that the format
// reads first, unless an earlier query has kept the footer.
class Probe {
 public:
  Probe(ObjectPlace place, const SearchOptions& options);

  // Waits. None if there is no such object.
  std::optional<ScanFile> finish();
  // Throws the IoError that the last answer stands for.
  [[noreturn]] void fail();

 private:
  enum class Question : uint8_t { Size, Start, End };

  void ask(Question question);
  // Whether the answer is of no use, and a question in another way has been sent.
  bool ask_otherwise(const http::Response& response);

  ObjectPlace place_;
  std::shared_ptr<KnownFooters> footers_;
  size_t wanted_bytes_;
  Question question_ = Question::Size;
  bool has_asked_size_ = false;
  bool has_asked_range_ = false;
  std::optional<http::Call> call_;
};

}  // namespace frazil
