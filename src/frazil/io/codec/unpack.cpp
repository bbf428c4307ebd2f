#include "frazil/io/codec/unpack.h"

#include <lzma.h>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/pipe_input.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/io/codec/codec.h"
#include "frazil/io/codec/zip_member.h"

namespace frazil {
namespace {

using namespace std::string_view_literals;

// As StreamDecompressor, for the one format that Arrow lacks.
class XzDecompressor {
 public:
  XzDecompressor() = default;
  ~XzDecompressor() { lzma_end(&stream_); }
  XzDecompressor(const XzDecompressor&) = delete;
  XzDecompressor& operator=(const XzDecompressor&) = delete;

  size_t run(std::string_view& input, std::span<char> out) {
    if (is_between_members_) {
      if (input.empty()) return 0;
      check(lzma_stream_decoder(&stream_, settings().memory_limit, 0));
    }
    stream_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(out.data());
    stream_.avail_out = out.size();
    is_between_members_ = check(lzma_code(&stream_, LZMA_RUN)) == LZMA_STREAM_END;
    input.remove_prefix(input.size() - stream_.avail_in);
    return out.size() - stream_.avail_out;
  }
  bool is_between_members() const { return is_between_members_; }

 private:
  lzma_ret check(lzma_ret result) const {
    if (result == LZMA_MEMLIMIT_ERROR || result == LZMA_MEM_ERROR) {
      fail<MemoryLimitError>("an xz file needs {} MiB to be decompressed; raise the memory limit",
                             lzma_memusage(&stream_) >> 20);
    }
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
      fail<ComputeError>("it is damaged");
    return result;
  }

  lzma_stream stream_ = LZMA_STREAM_INIT;
  bool is_between_members_ = true;
};

template <typename Decompressor>
class DecompressedBytes final : public ByteStream {
 public:
  template <typename... Arguments>
  DecompressedBytes(std::unique_ptr<ByteStream> input, std::string path, Arguments... arguments)
      : input_(std::move(input)), decompressor_(arguments...), path_(std::move(path)) {}

 private:
  size_t produce(std::span<char> out) override {
    try {
      for (;;) {
        if (decompressor_.is_between_members()) skip_padding();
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

  // Tools that write whole blocks fill the last one with zeros. No member starts with a zero.
  void skip_padding() {
    std::string_view& pending = input_->pending();
    pending.remove_prefix(std::min(pending.find_first_not_of('\0'), pending.size()));
  }

  std::unique_ptr<ByteStream> input_;
  Decompressor decompressor_;
  std::string path_;
};

}  // namespace

FileBytes::FileBytes(const ScanFile& file)
    : file_(file.pipe ? file : in_order(file)), size_(file.pipe ? SIZE_MAX : file.open()->size()) {}

size_t FileBytes::produce(std::span<char> out) {
  size_t count = std::min(out.size(), size_ - offset_);
  if (file_.pipe) {
    count = file_.pipe->read(offset_, out);
  } else if (count > 0) {
    file_.open()->read(offset_, count, out.data());
  }
  offset_ += count;
  return count;
}

Unpacked unpack(std::unique_ptr<ByteStream> stored, const ScanFile& file) {
  const std::string_view start = stored->start();
  const auto through = [&](Codec codec, std::string_view name) {
    using Decompressed = DecompressedBytes<StreamDecompressor>;
    return Unpacked{std::make_unique<Decompressed>(std::move(stored), file.path, codec), name};
  };
  // The gzip decompressor also takes zlib streams. zlib's header "x^" is left out, since text may
  // start with it.
  for (const std::string_view magic : {"\x1F\x8B", "x\x01", "x\x9C", "x\xDA"}) {
    if (start.starts_with(magic)) return through(Codec::Gzip, "gzip");
  }
  // pzstd starts with a frame that decompressors skip.
  for (const std::string_view magic : {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18"}) {
    if (start.starts_with(magic)) return through(Codec::Zstd, "zstd");
  }
  if (start.starts_with("\x04\x22\x4D\x18")) return through(Codec::Lz4Frame, "lz4");
  // After its block size comes the mark of a block, or of the end.
  if (start.starts_with("BZh") && start.size() >= 10 &&
      (start.substr(4, 6) == "1AY&SY" || start.substr(4, 6) == "\x17rE8P\x90")) {
    return through(Codec::Bzip2, "bzip2");
  }
  if (start.starts_with("\xFD\x37zXZ\0"sv))
    return {std::make_unique<DecompressedBytes<XzDecompressor>>(std::move(stored), file.path),
            "xz"};
  if (start.starts_with("PK\3\4")) {
    if (auto member = open_zip_member(file)) return {std::move(member), "zip"};
  }
  return {std::move(stored), ""};
}

}  // namespace frazil
