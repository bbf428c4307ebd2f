#include "frazil/io/text/text_stream.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/pipe_input.h"
#include "frazil/io/codec/unpack.h"
#include "frazil/io/file_kinds.h"
#include "frazil/platform/cpu.h"

namespace frazil {

namespace {

using namespace std::string_view_literals;

constexpr size_t kFirstReadBytes = 32 << 10;
constexpr size_t kLongestCharacter = 16;

// Assumed for a pipe that has not ended. It is large, so that a join builds on its other side.
constexpr size_t kGuessedPipeBytes = size_t{256} << 20;

class ConvertedBytes final : public ByteStream {
 public:
  ConvertedBytes(std::unique_ptr<ByteStream> input, const std::string& encoding)
      : input_(std::move(input)),
        converter_(open_converter(encoding)),
        unit_(code_unit_bytes(encoding)) {}
  ~ConvertedBytes() override { iconv_close(converter_); }

 private:
  size_t produce(std::span<char> out) override {
    for (;;) {
      std::string_view& pending = input_->pending();
      char* from = const_cast<char*>(pending.data());
      size_t unread = pending.size();
      char* to = out.data();
      size_t room = out.size();
      const bool is_invalid = unread > 0 &&
                              iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX &&
                              errno == EILSEQ;
      pending.remove_prefix(pending.size() - unread);
      if (room < out.size()) return out.size() - room;
      if (!is_invalid && input_->read_ahead(kStepBytes)) continue;
      // Some converters hold a letter back, in case an accent follows it.
      if (!is_invalid) iconv(converter_, nullptr, nullptr, &to, &room);
      if (room < out.size() || pending.empty()) return out.size() - room;
      pending.remove_prefix(std::min(unit_, pending.size()));
      out[0] = '\xFF';
      return 1;
    }
  }

  std::unique_ptr<ByteStream> input_;
  iconv_t converter_;
  size_t unit_;
};

std::string marked_encoding(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return "utf-32";
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ? "utf-16" : "utf8";
}

}  // namespace

size_t TextFile::count_lines(std::string_view text) const {
  if (text.empty()) return 0;
  const char end = line_end.value_or('\n');
  const char other = line_end.value_or('\r');
  const size_t last = text.back() == end || text.back() == other ? 1 : 0;
  return last + vectorized([=] {
           constexpr size_t kRun = 224;  // A multiple of any vector, whose count fits a byte.
           size_t total = 0;
           for (size_t start = 0; start + 1 < text.size(); start += kRun) {
             const char* const run = text.data() + start;
             const size_t size = std::min(kRun, text.size() - 1 - start);
             uint8_t count = 0;
             for (size_t i = 0; i < size; ++i) {
               // NOLINTNEXTLINE(readability-implicit-bool-conversion): a branch would not vectorise
               count += (run[i] == end) | ((run[i] == other) & (run[i + 1] != end));
             }
             total += count;
           }
           return total;
         });
}

void TextFile::fail_long_record(size_t line) const {
  fail<ComputeError>(
      "'{}', line {}: the record is longer than the limit of {} MiB; is a quote left open? A CSV "
      "file may need `quote_char` or `eol_char`",
      file.path, line, kMaxRecordBytes >> 20);
}

TextStream::TextStream(TextFile source) : source_(std::move(source)) {
  const ScanFile& file = source_.file;
  if (file.allow_appends) file.allow_appends();
  auto stored = std::make_unique<FileBytes>(file);
  file_bytes_ = stored.get();
  Unpacked unpacked = unpack(std::move(stored), file);
  bytes_ = std::move(unpacked.bytes);
  compression_ = unpacked.compression;
  // An archive reads the file by range, and not through the stream.
  if (compression_ == "zip") file_bytes_ = nullptr;
  if (!file.pipe || file_bytes_ == nullptr) file_size_ = file.open()->size();
  is_plain_ = compression_.empty() && !file.pipe;
  if (const std::string kind = describe_file_kind(bytes_->start()); !kind.empty()) {
    fail<ComputeError>("cannot read '{}' as text: it is {}", file.path, kind);
  }
  encoding_ = source_.encoding.value_or(marked_encoding(bytes_->start()));
  if (!is_utf8_encoding(encoding_)) {
    bytes_ = std::make_unique<ConvertedBytes>(std::move(bytes_), encoding_);
    is_plain_ = false;
  }
  fill(kFirstReadBytes);
  if (text().starts_with("\xEF\xBB\xBF")) consume(3);
}

TextStream::~TextStream() = default;

size_t TextStream::file_size() const {
  if (file_size_) return *file_size_;
  return reaches_end_ ? file_bytes_->offset() : kGuessedPipeBytes;
}

bool TextStream::is_paused() const {
  return !file_size_ && bytes_->pending().empty() && file_bytes_->pending().empty() &&
         source_.file.pipe->is_paused_at(file_bytes_->offset());
}

void TextStream::fill(size_t bytes, AtPause at_pause) {
  size_t size = buffer_.size();
  if (reaches_end_ || size >= bytes) return;
  check_stop();
  const Buffer larger = Buffer::allocate(bytes + kLongestCharacter);
  text().copy(larger.as<char>(), size);
  while (size < bytes && !reaches_end_ && !(at_pause == AtPause::Return && is_paused())) {
    const size_t count = bytes_->read({larger.as<char>() + size, larger.size() - size});
    reaches_end_ = count == 0;
    size += count;
  }
  buffer_ = larger.slice(0, size);
}

void TextStream::grow(AtPause at_pause) {
  if (buffer_.size() > kMaxRecordBytes) source_.fail_long_record(line_);
  fill(std::clamp(2 * buffer_.size(), kFirstReadBytes, kMaxRecordBytes + 1), at_pause);
}

void TextStream::move_text() { buffer_ = Buffer::copy_of(buffer_.data(), buffer_.size()); }

Buffer TextStream::consume(size_t bytes) {
  line_ += source_.count_lines(text().substr(0, bytes));
  offset_ += bytes;
  Buffer front = buffer_.slice(0, bytes);
  buffer_ = buffer_.slice(bytes, buffer_.size() - bytes);
  return front;
}

}  // namespace frazil
