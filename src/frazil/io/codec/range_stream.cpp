#include "frazil/io/codec/range_stream.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/io/byte_reader.h"
#include "frazil/io/codec/snappy.h"

namespace frazil {

class RangeStream::Source {
 public:
  Source() = default;
  virtual ~Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  virtual void read(std::span<uint8_t> out) = 0;

  virtual void skip(size_t count) {
    const Buffer scratch = Buffer::allocate(std::min(count, kStepBytes));
    for (size_t done = 0; done < count; done += kStepBytes) {
      check_stop();
      read({scratch.data(), std::min(count - done, kStepBytes)});
    }
  }

 protected:
  static constexpr size_t kStepBytes = 128 << 10;
};

namespace {

class UncompressedSource final : public RangeStream::Source {
 public:
  explicit UncompressedSource(const StoredRange& range) : file_(*range.file), next_(range.offset) {
    if (range.stored_size != range.size) {
      fail<ComputeError>("a block holds {} bytes where its header states {}", range.stored_size,
                         range.size);
    }
  }

  void read(std::span<uint8_t> out) override {
    file_.read(next_, out.size(), out.data());
    next_ += out.size();
  }
  void skip(size_t count) override { next_ += count; }

 private:
  const InputFile& file_;
  size_t next_;
};

// For raw LZ4, which the library only decompresses in one call.
class WholeSource final : public RangeStream::Source {
 public:
  explicit WholeSource(const StoredRange& range) : bytes_(decompress_whole(range)) {}

  void read(std::span<uint8_t> out) override {
    std::memcpy(out.data(), bytes_.data() + next_, out.size());
    next_ += out.size();
  }
  void skip(size_t count) override { next_ += count; }

 private:
  Buffer bytes_;
  size_t next_ = 0;
};

// Reads start small, since many callers only want the first bytes.
class CompressedSource : public RangeStream::Source {
 protected:
  explicit CompressedSource(const StoredRange& range) : range_(range) {}

  // Adds to `pending_`.
  void read_more() {
    const size_t count =
        std::min(std::clamp(used_, kStepBytes / 16, kStepBytes), range_.stored_size - used_);
    if (count == 0) throw EndOfBytes();
    const Buffer larger = Buffer::allocate(pending_.size() + count);
    const size_t kept = pending_.copy(larger.as<char>(), pending_.size());
    range_.file->read(range_.offset + used_, count, larger.data() + kept);
    used_ += count;
    input_ = larger;
    pending_ = {input_.as<char>(), input_.size()};
  }

  StoredRange range_;
  std::string_view pending_;

 private:
  Buffer input_;
  size_t used_ = 0;
};

class LibrarySource final : public CompressedSource {
 public:
  explicit LibrarySource(const StoredRange& range)
      : CompressedSource(range), decompressor_(range.codec) {}

  void read(std::span<uint8_t> out) override {
    while (!out.empty()) {
      const size_t before = pending_.size();
      const size_t count =
          decompressor_.run(pending_, {reinterpret_cast<char*>(out.data()), out.size()});
      out = out.subspan(count);
      if (count > 0 || pending_.size() < before) continue;
      if (before > 0) fail<ComputeError>("a compressed block is corrupt");
      read_more();
    }
  }

 private:
  StreamDecompressor decompressor_;
};

class SnappySource final : public CompressedSource {
 public:
  explicit SnappySource(const StoredRange& range) : CompressedSource(range), stream_(range.size) {}

  void read(std::span<uint8_t> out) override {
    while (!out.empty() && !whole_) {
      const std::optional<size_t> count = stream_.run(pending_, out);
      if (!count) {
        whole_.emplace(range_).skip(given_);
        break;
      }
      if (count == 0U) read_more();
      given_ += *count;
      out = out.subspan(*count);
    }
    if (whole_) whole_->read(out);
  }

 private:
  SnappyStream stream_;
  size_t given_ = 0;
  std::optional<WholeSource> whole_;
};

std::unique_ptr<RangeStream::Source> open_range_source(const StoredRange& range) {
  if (range.offset > range.file->size() || range.stored_size > range.file->size() - range.offset) {
    throw EndOfBytes();
  }
  switch (range.codec) {
    case Codec::None: return std::make_unique<UncompressedSource>(range);
    case Codec::Snappy: return std::make_unique<SnappySource>(range);
    case Codec::Lz4:
    case Codec::Lz4Hadoop: return std::make_unique<WholeSource>(range);
    default: return std::make_unique<LibrarySource>(range);
  }
}

}  // namespace

Buffer decompress_whole(const StoredRange& range) {
  return decompress(range.codec, range.file->read(range.offset, range.stored_size), range.size);
}

RangeStream::RangeStream(const StoredRange& range)
    : source_(open_range_source(range)), unread_(range.size) {}
RangeStream::RangeStream(Buffer whole) : ready_(std::move(whole)) {}
RangeStream::RangeStream(RangeStream&&) noexcept = default;
RangeStream& RangeStream::operator=(RangeStream&&) noexcept = default;
RangeStream::~RangeStream() = default;

Buffer RangeStream::peek(size_t count) {
  count = std::min(count, remaining());
  if (count > ready_.size()) {
    Buffer larger = Buffer::allocate(count);
    std::memcpy(larger.data(), ready_.data(), ready_.size());
    source_->read({larger.data() + ready_.size(), count - ready_.size()});
    unread_ -= count - ready_.size();
    ready_ = std::move(larger);
  }
  return ready_.slice(0, count);
}

Buffer RangeStream::take(size_t count) {
  if (count > remaining()) throw EndOfBytes();
  Buffer front = peek(count);
  drop(count);
  return front;
}

void RangeStream::drop(size_t count) {
  if (count > remaining()) throw EndOfBytes();
  if (count < ready_.size()) {
    ready_ = ready_.slice(count, ready_.size() - count);
    return;
  }
  count -= std::exchange(ready_, Buffer::allocate(0)).size();
  if (count > 0) source_->skip(count);
  unread_ -= count;
}

}  // namespace frazil
