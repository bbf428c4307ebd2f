// What differs between object stores, besides signing: how a listing and an upload are spelled.
// Objects are read, inspected and deleted by plain HTTP in all of them.
#pragma once

#include <span>

#include "frazil/fs/file_system.h"
#include "frazil/fs/http/service.h"
#include "frazil/fs/http/xml.h"

namespace frazil {

// Names are whole keys. Those of folders end in a slash.
struct ListingPage {
  std::vector<FileInfo> objects;
  std::vector<std::string> folders;
  std::string next;  // Names the next page; empty after the last.
};

struct UploadName {
  std::string key;
  std::string id = {};
};

class Bucket : public http::Service {
 public:
  // A shallow listing names the subfolders, in place of the objects within them.
  virtual http::Operation listing(const std::string& prefix, bool is_shallow,
                                  const std::string& page) const = 0;
  // None if the answer is no listing.
  virtual std::optional<ListingPage> parse_listing(const http::XmlElement& answer) const = 0;

  // The caller adds the body to these two. Parts are numbered from 1.
  virtual http::Operation put_whole(const std::string& key) const = 0;
  virtual http::Operation put_part(const UploadName& upload, size_t number) const = 0;
  // Its answer has an UploadId. None where the client chooses the id, and has nothing to abort.
  virtual std::optional<http::Operation> begin_upload(const std::string& key) const = 0;
  // `tags` has each part's ETag.
  virtual http::Operation complete_upload(const UploadName& upload,
                                          std::span<const std::string> tags) const = 0;
};

// An ETag without its quotes or the mark of a weak one, which listings and answers spell unalike.
inline std::string bare_tag(std::string tag) {
  if (tag.starts_with("W/")) tag.erase(0, 2);
  std::erase(tag, '"');
  return tag;
}

// Whether an answer may mean that the credentials have run out.
inline bool is_refusal(const http::Response& response) {
  return response.status == 400 || response.status == 401 || response.status == 403;
}

}  // namespace frazil
