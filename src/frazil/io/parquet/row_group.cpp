#include "frazil/io/parquet/row_group.h"

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/read_ahead.h"
#include "frazil/io/parquet/chunk_ranges.h"
#include "frazil/io/parquet/page_index.h"

namespace frazil::parquet_io {
namespace {

// Most writers end a page just after 1 MiB. Reading it in blocks would save nothing, since a
// decompressor's own window is as large.
constexpr size_t kUsualPageBytes = size_t{3} << 19;
// Beyond this, the first rows of a page would wait too long for the rest.
constexpr size_t kLargestWholePage = size_t{16} << 20;
constexpr size_t kPageBlockBytes = 512 << 10;
constexpr size_t kChunkReaderBytes = 2000;
// For the parts of a remote chunk that the scan has not fetched ahead.
constexpr size_t kLeastStep = 64 << 10;
constexpr size_t kLongestStep = size_t{4} << 20;

}  // namespace

ChunkLocations OpenRowGroup::locations() {
  const std::scoped_lock lock(mutex_);
  if (!locations_)
    locations_ = std::make_shared<const Vector<ChunkLocation>>(footer_.chunks(group_));
  return locations_;
}

Chunk& OpenRowGroup::chunk(size_t leaf, size_t held_bytes, size_t leaves) {
  const ChunkLocation& location = (*locations())[leaf];
  if (location.refusal != nullptr) throw ComputeError(location.refusal);
  const std::scoped_lock lock(mutex_);
  SharedChunk& shared = chunks_[leaf];
  if (shared.chunk) return *shared.chunk;
  if (!file_) file_ = footer_.file().open();
  shared.file = read_in_steps(file_, std::clamp(held_bytes / leaves / 4, kLeastStep, kLongestStep),
                              location.offset + location.stored_size + kBeyondPageBytes);
  // A page is held beside its compressed form, or its views. Forced spilling, which is for tests,
  // brings ordinary pages within reach of the code for large ones.
  const size_t large = std::clamp(held_bytes / leaves / 3,
                                  settings().force_spill ? 1 : kUsualPageBytes, kLargestWholePage);
  return shared.chunk.emplace(
      PageSource{*shared.file, footer_.layout().leaves[leaf].column, location.codec, large,
                 std::min(large, kPageBlockBytes), std::max(large, held_bytes / 4 * 3)},
      location, footer_.groups()[group_].rows,
      fetched_page_places(footer_, group_, leaf, location));
}

size_t held_by_reader(const ChunkLocation& chunk, bool is_remote) {
  const size_t stored = std::clamp<size_t>(chunk.stored_size, 1, size_t{1} << 48);
  const size_t all = std::min<size_t>(chunk.uncompressed_size, size_t{1} << 48);
  const auto dictionary =
      static_cast<size_t>(uint128_t{all} * std::min(chunk.stored_dictionary_size, stored) / stored);
  const size_t pages = dictionary + std::min(all - dictionary, kUsualPageBytes);
  return kChunkReaderBytes + (chunk.physical == PhysicalType::Bytes ? pages / 2 * 3 : pages) +
         (is_remote ? std::min(stored, 2 * kLeastStep) : 0);
}

}  // namespace frazil::parquet_io
