#include "frazil/io/parquet/large_dictionary.h"

#include "frazil/base/check.h"
#include "frazil/io/codec/seekable_range.h"
#include "frazil/io/parquet/run_reader.h"

namespace frazil::parquet_io {
namespace {

constexpr size_t kIndicesAtOnce = 4096;
constexpr size_t kLengthsReadBytes = 64 << 10;

}  // namespace

class LargeDictionary::Blocks final : public PlainBlocks {
 public:
  Blocks(const LargeDictionary& dictionary, Buffer runs, size_t width, size_t block_bytes)
      : dictionary_(dictionary),
        bytes_(std::move(runs)),
        runs_(bytes_, width),
        block_bytes_(block_bytes) {}

  PlainBlock next(size_t count) override {
    const Vector<uint32_t>& starts = dictionary_.starts_;
    Vector<uint32_t> indices(std::min(count, kIndicesAtOnce));
    runs_.read(position_, 1, indices.data());
    // On a copy, since the block may end sooner.
    RunReader(runs_).read(position_, indices.size(), indices.data());
    size_t total = 0;
    for (count = 0; count < indices.size() && total <= block_bytes_; ++count) {
      if (indices[count] >= starts.size() - 1) {
        fail<ComputeError>("index {} is outside a dictionary of {}", indices[count],
                           starts.size() - 1);
      }
      total += starts[indices[count] + 1] - starts[indices[count]];
    }
    const Buffer block = Buffer::allocate(total);
    uint8_t* out = block.data();
    // New strings are numbered in order, so neighbours often take one read.
    for (size_t first = 0, end = 1; first < count; first = end++) {
      while (end < count && indices[end] == indices[end - 1] + 1) ++end;
      const size_t size = starts[indices[end - 1] + 1] - starts[indices[first]];
      dictionary_.bytes_->read(starts[indices[first]], size, out);
      out += size;
    }
    position_ += count;
    return {block, count};
  }

  bool skip(size_t count) override {
    position_ += count;
    return true;
  }

 private:
  const LargeDictionary& dictionary_;
  Buffer bytes_;
  RunReader runs_;
  size_t block_bytes_;
  size_t position_ = 0;
};

LargeDictionary::LargeDictionary(const StoredRange& page, size_t count)
    : bytes_(seekable_range(page)), starts_(1, 0) {
  Buffer part;
  for (size_t start = 0, part_start = 0; starts_.size() <= count; starts_.push_back(start)) {
    if (start + sizeof(uint32_t) > page.size) throw EndOfBytes();
    if (start + sizeof(uint32_t) > part_start + part.size()) {
      part_start = start;
      part = bytes_->read(start, std::min(kLengthsReadBytes, page.size - start));
    }
    start += sizeof(uint32_t) + load<uint32_t>(part.data() + (start - part_start));
    if (start > page.size) throw EndOfBytes();
  }
}

std::unique_ptr<PlainBlocks> LargeDictionary::look_up(Buffer index_runs, size_t index_width,
                                                      size_t block_bytes) const {
  return std::make_unique<Blocks>(*this, std::move(index_runs), index_width, block_bytes);
}

}  // namespace frazil::parquet_io
