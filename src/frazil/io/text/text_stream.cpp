#include "frazil/io/text/text_stream.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/io/codec/codec.h"
#include "frazil/io/file_kinds.h"
#include "frazil/platform/cpu.h"

namespace frazil {

// One stage of decoding, with a look ahead into what it gives.
class TextStream::Bytes {
 public:
  Bytes() = default;
  virtual ~Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  std::string_view& pending() { return pending_; }

  // Adds to pending(). False at the end.
  bool read_ahead(size_t bytes) {
    const Buffer buffer = Buffer::allocate(pending_.size() + bytes);
    const size_t kept = pending_.copy(buffer.as<char>(), pending_.size());
    const size_t added = produce({buffer.as<char>() + kept, bytes});
    buffer_ = buffer;
    pending_ = {buffer_.as<char>(), kept + added};
    return added > 0;
  }

  // Zero only at the end. `out` has room for any character.
  size_t read(std::span<char> out) {
    if (pending_.empty()) return produce(out);
    const size_t count = pending_.copy(out.data(), out.size());
    pending_.remove_prefix(count);
    return count;
  }

 private:
  virtual size_t produce(std::span<char> out) = 0;

  Buffer buffer_;
  std::string_view pending_;
};

namespace {

using namespace std::string_view_literals;
using Bytes = TextStream::Bytes;

constexpr size_t kFirstReadBytes = 32 << 10;
constexpr size_t kStepBytes = 256 << 10;
constexpr size_t kLongestCharacter = 16;

class FileBytes final : public Bytes {
 public:
  FileBytes(ScanFile file, size_t size) : file_(in_order(std::move(file))), size_(size) {}

 private:
  size_t produce(std::span<char> out) override {
    const size_t count = std::min(out.size(), size_ - offset_);
    if (count > 0) file_.open()->read(offset_, count, out.data());
    offset_ += count;
    return count;
  }

  ScanFile file_;
  size_t size_;
  size_t offset_ = 0;
};

class DecompressedBytes final : public Bytes {
 public:
  DecompressedBytes(std::unique_ptr<Bytes> input, Codec codec, const ScanFile& file)
      : input_(std::move(input)), decompressor_(codec), path_(file.path) {}

 private:
  size_t produce(std::span<char> out) override {
    try {
      for (;;) {
        const size_t before = input_->pending().size();
        if (const size_t count = decompressor_.run(input_->pending(), out)) return count;
        if (input_->pending().size() < before) continue;
        if (before > 0) fail<ComputeError>("it is damaged");
        if (input_->read_ahead(kStepBytes)) continue;
        if (!decompressor_.is_between_members()) fail<ComputeError>("it is cut short");
        return 0;
      }
    } catch (const ComputeError& error) {
      fail<ComputeError>("cannot decompress '{}': {}", path_, error.what());
    }
  }

  std::unique_ptr<Bytes> input_;
  StreamDecompressor decompressor_;
  std::string path_;
};

class ConvertedBytes final : public Bytes {
 public:
  ConvertedBytes(std::unique_ptr<Bytes> input, const std::string& encoding)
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
      if (pending.empty()) return 0;
      pending.remove_prefix(std::min(unit_, pending.size()));
      out[0] = '\xFF';
      return 1;
    }
  }

  std::unique_ptr<Bytes> input_;
  iconv_t converter_;
  size_t unit_;
};

std::string_view first_bytes(Bytes& bytes) {
  while (bytes.pending().size() < 4 && bytes.read_ahead(kFirstReadBytes)) continue;
  return bytes.pending();
}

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
  file_size_ = file.open()->size();
  bytes_ = std::make_unique<FileBytes>(file, file_size_);
  // The gzip decompressor also takes zlib streams. zlib's header "x^" is left out, since text may
  // start with it.
  const std::string_view magic = first_bytes(*bytes_).substr(0, 2);
  const bool is_gzip =
      magic == "\x1F\x8B" || magic == "x\x01" || magic == "x\x9C" || magic == "x\xDA";
  if (is_gzip || first_bytes(*bytes_).starts_with("\x28\xB5\x2F\xFD")) {
    bytes_ = std::make_unique<DecompressedBytes>(std::move(bytes_),
                                                 is_gzip ? Codec::Gzip : Codec::Zstd, file);
    is_plain_ = false;
  }
  if (const std::string kind = describe_file_kind(first_bytes(*bytes_)); !kind.empty()) {
    fail<ComputeError>("cannot read '{}' as text: it is {}", file.path, kind);
  }
  const std::string encoding = source_.encoding.value_or(marked_encoding(first_bytes(*bytes_)));
  if (!is_utf8_encoding(encoding)) {
    bytes_ = std::make_unique<ConvertedBytes>(std::move(bytes_), encoding);
    is_plain_ = false;
  }
  fill(kFirstReadBytes);
  if (text().starts_with("\xEF\xBB\xBF")) consume(3);
}

TextStream::~TextStream() = default;

void TextStream::fill(size_t bytes) {
  size_t size = buffer_.size();
  if (reaches_end_ || size >= bytes) return;
  check_stop();
  const Buffer larger = Buffer::allocate(bytes + kLongestCharacter);
  text().copy(larger.as<char>(), size);
  while (size < bytes && !reaches_end_) {
    const size_t count = bytes_->read({larger.as<char>() + size, larger.size() - size});
    reaches_end_ = count == 0;
    size += count;
  }
  buffer_ = larger.slice(0, size);
}

void TextStream::grow() {
  if (buffer_.size() > kMaxRecordBytes) source_.fail_long_record(line_);
  fill(std::clamp(2 * buffer_.size(), kFirstReadBytes, kMaxRecordBytes + 1));
}

Buffer TextStream::consume(size_t bytes) {
  line_ += source_.count_lines(text().substr(0, bytes));
  offset_ += bytes;
  Buffer front = buffer_.slice(0, bytes);
  buffer_ = buffer_.slice(bytes, buffer_.size() - bytes);
  return front;
}

}  // namespace frazil
