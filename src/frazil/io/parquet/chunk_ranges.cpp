#include "frazil/io/parquet/chunk_ranges.h"

#include <algorithm>
#include <array>

#include "frazil/base/numbers.h"
#include "frazil/io/parquet/page_index.h"

namespace frazil::parquet_io {
namespace {

// Most writers end a page just after 1 MiB, before it is compressed.
constexpr size_t kAmplePageBytes = size_t{9} << 17;
constexpr size_t kLargestChunk = size_t{1} << 48;

size_t share_of(size_t bytes, size_t part, size_t whole) {
  return static_cast<size_t>(uint128_t{bytes} * std::min(part, whole) / std::max<size_t>(whole, 1));
}

// The dictionary, and the data pages.
using ChunkParts = std::array<ByteRange, 2>;

ChunkParts estimated_ranges(const ChunkLocation& chunk, RowRange wanted, size_t rows) {
  const size_t dictionary = std::min(chunk.stored_dictionary_size, chunk.stored_size);
  const size_t data = chunk.stored_size - dictionary;
  const size_t page = share_of(kAmplePageBytes, chunk.stored_size, chunk.uncompressed_size);
  const size_t first = std::max(share_of(data, wanted.first, rows), page) - page;
  const size_t end = std::min(share_of(data, wanted.end, rows) + page, data);
  return {{{chunk.offset, dictionary}, {chunk.offset + dictionary + first, end - first}}};
}

ChunkParts indexed_ranges(const ChunkLocation& chunk, RowRange wanted,
                          const Vector<PagePlace>& places) {
  const auto* first = std::ranges::upper_bound(places, wanted.first, {}, &PagePlace::first_row) - 1;
  const auto* after = std::ranges::lower_bound(places, wanted.end, {}, &PagePlace::first_row);
  const size_t end = after == places.end() ? chunk.offset + chunk.stored_size : after->offset;
  return {{{chunk.offset, places[0].offset - chunk.offset}, {first->offset, end - first->offset}}};
}

}  // namespace

std::vector<ByteRange> chunk_ranges(const Footer& footer, size_t group, RowRange morsel,
                                    std::span<const size_t> fields, const ReadRequest& request) {
  if (fields.empty()) return {};
  const Vector<ChunkLocation> all = footer.chunks(group);
  std::vector<size_t> leaves;
  size_t bytes = 0;
  for (const size_t field : fields) {
    const StoredField& stored = footer.layout().fields[field];
    for (size_t leaf = stored.first_leaf; leaf < stored.end_leaf; ++leaf) {
      const ChunkLocation& chunk = all[leaf];
      if (chunk.refusal != nullptr || std::max(chunk.offset, chunk.stored_size) > kLargestChunk) {
        continue;
      }
      leaves.push_back(leaf);
      bytes += chunk.stored_size;
    }
  }

  const size_t rows = footer.groups()[group].rows;
  const bool fits = bytes <= request.held_bytes;
  const bool is_part = !fits || request.first_row > 0 || request.end_row != SIZE_MAX;
  const RowRange wanted{morsel.first + request.first_row,
                        morsel.first + std::min(request.end_row, morsel.end - morsel.first)};
  // Without an index, a reader finds its first page through the headers of all before it.
  const RowRange guessed{fits ? 0 : wanted.first,
                         fits && wanted.end == morsel.end ? rows : wanted.end};
  std::vector<ByteRange> ranges;
  for (const size_t leaf : leaves) {
    const Vector<PagePlace> places =
        is_part ? fetched_page_places(footer, group, leaf, all[leaf]) : Vector<PagePlace>();
    for (const ByteRange range : places.empty() ? estimated_ranges(all[leaf], guessed, rows)
                                                : indexed_ranges(all[leaf], wanted, places)) {
      if (range.size > 0) ranges.push_back({range.offset, range.size + kBeyondPageBytes});
    }
  }
  return ranges;
}

}  // namespace frazil::parquet_io
