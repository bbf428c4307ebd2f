#include "frazil/io/codec/seekable_range.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/io/byte_reader.h"
#include "frazil/memory/spill_file.h"
#include "frazil/memory/vector.h"

namespace frazil {
namespace {

constexpr size_t kSpilledPartBytes = 512 << 10;

class PartOfFile final : public InputFile {
 public:
  explicit PartOfFile(const StoredRange& range)
      : InputFile(range.size), file_(*range.file), offset_(range.offset) {
    if (range.stored_size != range.size) throw EndOfBytes();
  }

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    file_.read(offset_ + offset, bytes, out);
  }

  const InputFile& file_;
  size_t offset_;
};

class SpilledRange final : public InputFile {
 public:
  SpilledRange(size_t size, std::shared_ptr<SpillFile> file)
      : InputFile(size), file_(std::move(file)) {}
  ~SpilledRange() override {
    for (const SpillFile::Extent extent : parts_) file_->release(extent);
  }

  void fill(RangeStream stream) {
    while (stream.remaining() > 0) {
      parts_.push_back(
          file_->write(std::array{stream.take(std::min(stream.remaining(), kSpilledPartBytes))}));
    }
  }

 private:
  void read_within(size_t offset, size_t bytes, void* out) const override {
    for (size_t done = 0; done < bytes;) {
      const size_t within = (offset + done) % kSpilledPartBytes;
      const size_t count = std::min(bytes - done, kSpilledPartBytes - within);
      const Buffer part =
          file_->read({parts_[(offset + done) / kSpilledPartBytes].offset + within, count});
      std::memcpy(static_cast<char*>(out) + done, part.data(), count);
      done += count;
    }
  }

  std::shared_ptr<SpillFile> file_;
  Vector<SpillFile::Extent> parts_;
};

}  // namespace

std::shared_ptr<const InputFile> seekable_range(const StoredRange& range) {
  if (range.codec == Codec::None) return std::make_shared<PartOfFile>(range);
  FRAZIL_CHECK(QueryContext::current() != nullptr);
  auto spilled = std::make_shared<SpilledRange>(range.size, QueryContext::current()->spill_file());
  spilled->fill(RangeStream(range));
  return spilled;
}

}  // namespace frazil
