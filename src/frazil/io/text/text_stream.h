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

class ByteStream;
class FileBytes;

class TextStream {
 public:
  // What a read does when the writer of a pipe pauses.
  enum class AtPause : uint8_t { Wait, Return };

  explicit TextStream(TextFile source);
  ~TextStream();
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;

  const TextFile& source() const { return source_; }
  // Whether the file holds the text as it is, so that offsets in both are the same.
  bool is_plain() const { return is_plain_; }
  size_t file_size() const;  // A guess, for a pipe that has not ended.
  std::string_view compression() const { return compression_; }  // Empty for none.
  const std::string& encoding() const { return encoding_; }

  // What has been read and not consumed. It lies in an allocated buffer.
  std::string_view text() const { return {buffer_.as<char>(), buffer_.size()}; }
  size_t offset() const { return offset_; }
  size_t line() const { return line_; }
  bool reaches_end() const { return reaches_end_; }

  // Reads until text() has `bytes`, or reaches the end.
  void fill(size_t bytes, AtPause at_pause = AtPause::Wait);
  // Reads more, for a text() that holds no whole record.
  void grow(AtPause at_pause = AtPause::Wait);
  Buffer consume(size_t bytes);
  // Moves text() out of the padding of what was consumed, which its reader may overwrite.
  void move_text();

 private:
  bool is_paused() const;

  TextFile source_;
  std::unique_ptr<ByteStream> bytes_;
  FileBytes* file_bytes_ = nullptr;  // The first stage of `bytes_`.
  std::string_view compression_;
  std::string encoding_;
  bool is_plain_ = true;
  std::optional<size_t> file_size_;
  Buffer buffer_ = Buffer::allocate(0);
  size_t offset_ = 0;
  size_t line_ = 1;
  bool reaches_end_ = false;
};

}  // namespace frazil
