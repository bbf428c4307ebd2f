// A text file read from its start: decompressed, in UTF-8, and without its byte order mark. Bytes
// that the encoding does not allow come out as bytes that UTF-8 does not. Not thread-safe.
#pragma once

#include <optional>

#include "frazil/fs/input_file.h"
#include "frazil/io/text/encoding.h"

namespace frazil {

// A record is held whole in memory, and a quote that is never closed makes one of all that follows.
inline constexpr size_t kMaxRecordBytes = size_t{128} << 20;

struct TextFile {
  ScanFile file;
  std::optional<std::string> encoding;  // By default UTF-8, or what a byte order mark says.
  std::optional<char> line_end;         // By default LF, CR or both.

  // Whether bytes that are not text are to be replaced rather than refused.
  bool is_lossy() const { return encoding && encoding->ends_with("-lossy"); }
  size_t count_lines(std::string_view text) const;
  [[noreturn]] void fail_long_record(size_t line) const;
};

class TextStream {
 public:
  explicit TextStream(TextFile source);
  ~TextStream();
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;

  const TextFile& source() const { return source_; }
  // Whether the file holds the text as it is, so that offsets in both are the same.
  bool is_plain() const { return is_plain_; }
  size_t file_size() const { return file_size_; }

  // What has been read and not consumed. It lies in an allocated buffer.
  std::string_view text() const { return {buffer_.as<char>(), buffer_.size()}; }
  size_t offset() const { return offset_; }
  size_t line() const { return line_; }
  bool reaches_end() const { return reaches_end_; }

  // Reads until text() has `bytes`, or reaches the end.
  void fill(size_t bytes);
  // Reads more, for a text() that holds no whole record.
  void grow();
  Buffer consume(size_t bytes);

  class Bytes;

 private:
  TextFile source_;
  std::unique_ptr<Bytes> bytes_;
  bool is_plain_ = true;
  size_t file_size_ = 0;
  Buffer buffer_ = Buffer::allocate(0);
  size_t offset_ = 0;
  size_t line_ = 1;
  bool reaches_end_ = false;
};

}  // namespace frazil
