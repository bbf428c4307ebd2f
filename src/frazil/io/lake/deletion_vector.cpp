// A vector is a magic number and a 64-bit Roaring bitmap in its portable form: for each value of
// the upper 32 bits, a 32-bit bitmap, which has a container for each value of its upper 16 bits.
#include "frazil/io/lake/deletion_vector.h"

#include <arrow/util/crc32.h>

#include "frazil/io/byte_reader.h"

namespace frazil::lake {
namespace {

constexpr uint32_t kVectorMagic = 1681511377;
constexpr uint32_t kCookieWithoutRuns = 12346;
constexpr uint32_t kCookieWithRuns = 12347;
constexpr size_t kContainerValues = 1 << 16;
constexpr size_t kLongestArray = 4096;
// With runs, a bitmap lists its containers' offsets only if it has this many.
constexpr size_t kFewestWithOffsets = 4;

void read_container(ByteReader& in, uint64_t base, size_t values, bool has_runs, RowMask& mask) {
  if (has_runs) {
    for (size_t runs = in.little_endian(2); runs > 0; --runs) {
      const uint64_t first = base + in.little_endian(2);
      const uint64_t last = first + in.little_endian(2);
      for (uint64_t row = first; row <= last; ++row) mask.remove(row);
    }
  } else if (values <= kLongestArray) {
    for (size_t i = 0; i < values; ++i) mask.remove(base + in.little_endian(2));
  } else {
    for (size_t first = 0; first < kContainerValues; first += 64)
      mask.remove_word(base + first, in.little_endian(8));
  }
}

void read_bitmap(ByteReader& in, uint64_t base, RowMask& mask) {
  const uint64_t cookie = in.little_endian(4);
  const bool may_have_runs = cookie % kContainerValues == kCookieWithRuns;
  if (!may_have_runs && cookie != kCookieWithoutRuns)
    fail<ComputeError>("it is not a Roaring bitmap");
  const size_t count = may_have_runs ? cookie / kContainerValues + 1 : in.little_endian(4);
  const uint8_t* run_flags = may_have_runs ? in.take(divide_up(count, 8)) : nullptr;
  const uint8_t* headers = in.take(4 * count);
  if (!may_have_runs || count >= kFewestWithOffsets) in.take(4 * count);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t key = load<uint16_t>(headers + 4 * i);
    const size_t values = size_t{load<uint16_t>(headers + 4 * i + 2)} + 1;
    const bool has_runs = may_have_runs && ((run_flags[i / 8] >> (i % 8)) & 1) != 0;
    read_container(in, base + key * kContainerValues, values, has_runs, mask);
  }
}

Buffer read_framed(const DeletionVector& vector, const InputFile& file) {
  const Buffer framed = file.read(vector.offset, vector.size + kVectorFrameBytes);
  const auto big_endian_at = [&](size_t offset) {
    return __builtin_bswap32(load<uint32_t>(framed.data() + offset));
  };
  if (big_endian_at(0) != vector.size) {
    fail<ComputeError>("it has {} bytes, but {} by the table's log", big_endian_at(0), vector.size);
  }
  Buffer bytes = framed.slice(sizeof(uint32_t), vector.size);
  if (arrow::internal::crc32(0, bytes.data(), bytes.size()) !=
      big_endian_at(sizeof(uint32_t) + vector.size)) {
    fail<ComputeError>("its checksum is wrong");
  }
  return bytes;
}

}  // namespace

void apply_deletion_vector(const DeletionVector& vector, const InputFile* file, RowMask& mask) {
  const Buffer bytes = file != nullptr ? read_framed(vector, *file)
                                       : Buffer::copy_of(vector.held.data(), vector.held.size());
  ByteReader in(bytes);
  if (const uint64_t magic = in.little_endian(4); magic != kVectorMagic) {
    fail<ComputeError>("its magic number is {}, and only the portable format ({}) is supported",
                       magic, kVectorMagic);
  }
  for (uint64_t bitmaps = in.little_endian(8); bitmaps > 0; --bitmaps) {
    const uint64_t upper_bits = in.little_endian(4);
    read_bitmap(in, upper_bits << 32, mask);
  }
  // A count of rows is answered from the log.
  if (mask.removed_rows() != vector.deleted_rows) {
    fail<ComputeError>("it deletes {} rows, but {} by the table's log", mask.removed_rows(),
                       vector.deleted_rows);
  }
}

}  // namespace frazil::lake
