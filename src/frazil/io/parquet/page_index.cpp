// Fields are read by the numbers that parquet.thrift gives them.
#include "frazil/io/parquet/page_index.h"

#include "frazil/column/builder.h"
#include "frazil/fs/remote_file.h"
#include "frazil/io/parquet/bloom_filter.h"
#include "frazil/io/parquet/thrift.h"

namespace frazil::parquet_io {
namespace {

constexpr const char* kIndexSubject = "a page index";
// Of a larger Bloom filter, only the blocks that the values fall in are fetched.
constexpr size_t kLargestFetchedIndex = size_t{4} << 20;

template <typename Read>
std::invoke_result_t<Read> unless_malformed(const Read& read,
                                            std::invoke_result_t<Read> otherwise = {}) {
  try {
    return read();
  } catch (const ComputeError&) {
    return otherwise;
  }
}

Vector<PagePlace> parse_places(ThriftReader& in, const ChunkLocation& chunk, size_t rows) {
  Vector<PagePlace> places;
  const auto parse_place = [&](size_t index, Wire outer) {
    PagePlace place;
    in.for_each_field(outer, [&](int64_t id, Wire wire) {
      if (id != 1 && id != 3) return in.skip(wire);
      (id == 1 ? place.offset : place.first_row) = in.count(wire);
    });
    in.require(place.first_row < rows && place.offset - chunk.offset < chunk.stored_size);
    in.require(index == 0 ? place.first_row == 0
                          : place.first_row > places.back().first_row &&
                                place.offset > places.back().offset);
    places.push_back(place);
  };
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire wire) {
    id == 1 ? static_cast<void>(in.for_each_element(wire, parse_place)) : in.skip(wire);
  });
  return places;
}

// A page that has only nulls has empty bounds. So has one whose bounds some writers did not know,
// and both are taken for unknown.
MorselBounds parse_column_index(ThriftReader& in, const StoredLeaf& leaf, size_t pages) {
  std::vector<StoredStatistics> stored(pages);
  std::vector<bool> is_null(pages, true);
  in.for_each_field(Wire::Struct, [&](int64_t id, Wire outer) {
    if (id < 1 || id == 4 || id > 5) return in.skip(outer);
    const size_t count = in.for_each_element(outer, [&](size_t page, Wire wire) {
      in.require(page < pages);
      if (id == 1) {
        is_null[page] = in.boolean_element(wire);
      } else if (id != 5) {
        stored[page].new_bounds[id - 2] = in.text(wire);
      } else if (const int64_t nulls = in.integer(wire); nulls >= 0) {
        stored[page].null_count = nulls;
      }
    });
    in.require(count == pages);
  });
  ColumnBuilder lower(leaf.column.type);
  ColumnBuilder upper(leaf.column.type);
  ColumnBuilder null_count(UInt64);
  for (size_t page = 0; page < pages; ++page) {
    const ChunkStatistics known =
        is_null[page] ? ChunkStatistics() : decode_statistics(leaf, stored[page]);
    known.lower ? lower.append_column(known.lower) : lower.append_nulls();
    known.upper ? upper.append_column(known.upper) : upper.append_nulls();
    known.null_count ? null_count.append_value(*known.null_count) : null_count.append_nulls();
  }
  return {lower.finish(), upper.finish(), null_count.finish()};
}

class IndexReader {
 public:
  IndexReader(const Footer& footer, size_t group)
      : footer_(footer), layout_(footer.layout()), group_(group) {}

  std::optional<PageBounds> pages(size_t field) const {
    const std::optional<ChunkLocation> chunk = chunk_of(field);
    if (!chunk || chunk->column_index.size == 0) return std::nullopt;
    const StoredLeaf& leaf = leaf_of(field);
    if (leaf.bounds != SoundBounds::New) return std::nullopt;
    const auto file = footer_.file().open();
    PageBounds pages;
    for (const PagePlace& place : read_page_places(*file, *chunk, footer_.groups()[group_].rows)) {
      pages.first_rows.push_back(place.first_row);
    }
    if (pages.first_rows.size() < 2) return std::nullopt;
    const Buffer bytes = file->read(chunk->column_index.offset, chunk->column_index.size);
    ThriftReader in(bytes, kIndexSubject);
    pages.bounds = parse_column_index(in, leaf, pages.first_rows.size());
    // Writers differ on whether a field's count takes in the nulls of its struct.
    if (field >= layout_.schema.size())
      pages.bounds.null_count = Column::nulls(UInt64, pages.first_rows.size());
    return pages;
  }

  bool may_hold(size_t field, const Column& values) const {
    const std::optional<ChunkLocation> chunk = chunk_of(field);
    if (!chunk || chunk->bloom_filter.offset == 0) return true;
    const FlatColumn& column = leaf_of(field).column;
    if (values.type() != column.type || !suits_bloom_filter(column)) return true;
    return bloom_filter_admits(*footer_.file().open(), chunk->bloom_filter.offset, column, values);
  }

  FileRanges ranges(std::span<const size_t> bounded, std::span<const size_t> sought,
                    std::span<const size_t> read) const {
    FileRanges found{as_remote(footer_.file())};
    if (!found.file) return found;
    const Vector<ChunkLocation> chunks = footer_.chunks(group_);
    const auto add = [&](std::span<const size_t> fields, IndexPlace ChunkLocation::* index) {
      for (const size_t field : fields) {
        const StoredField& stored = layout_.fields[field];
        if (!stored.children.empty() || stored.first_leaf == stored.end_leaf) continue;
        const auto [offset, size] = chunks[stored.first_leaf].*index;
        if (offset > 0 && size <= kLargestFetchedIndex) found.ranges.push_back({offset, size});
      }
    };
    add(sought, &ChunkLocation::bloom_filter);
    const size_t filters = found.ranges.size();
    add(bounded, &ChunkLocation::column_index);
    if (found.ranges.size() > filters) add(read, &ChunkLocation::offset_index);
    return found;
  }

 private:
  const StoredLeaf& leaf_of(size_t field) const {
    return layout_.leaves[layout_.fields[field].first_leaf];
  }

  // None unless the field is one readable leaf.
  std::optional<ChunkLocation> chunk_of(size_t field) const {
    const StoredField& stored = layout_.fields[field];
    if (!stored.children.empty() || !stored.refusal.empty() || stored.type.is_nested())
      return std::nullopt;
    const ChunkLocation chunk = footer_.chunk(group_, stored.first_leaf);
    const FlatColumn& column = leaf_of(field).column;
    if (chunk.refusal != nullptr || chunk.physical != column.physical || column.type != stored.type)
      return std::nullopt;
    return chunk;
  }

  const Footer& footer_;
  const FileLayout& layout_;
  size_t group_;
};

}  // namespace

Vector<PagePlace> read_page_places(const InputFile& file, const ChunkLocation& chunk, size_t rows) {
  if (chunk.offset_index.size == 0) return {};
  return unless_malformed([&] {
    const Buffer bytes = file.read(chunk.offset_index.offset, chunk.offset_index.size);
    ThriftReader in(bytes, kIndexSubject);
    return parse_places(in, chunk, rows);
  });
}

Vector<PagePlace> fetched_page_places(const Footer& footer, size_t group, size_t leaf,
                                      const ChunkLocation& chunk) {
  const auto file = as_remote(footer.file());
  const auto [offset, size] = chunk.offset_index;
  if (!file || footer.layout().leaves[leaf].column.max_repetition > 0 || offset > file->size() ||
      size > file->size() - offset || !file->has({offset, size})) {
    return {};
  }
  return read_page_places(*file, chunk, footer.groups()[group].rows);
}

GroupIndexes indexes_of_group(const Footer& footer, size_t group) {
  const IndexReader reader(footer, group);
  return {
      .pages = [=](size_t field) { return unless_malformed([&] { return reader.pages(field); }); },
      .may_hold =
          [=](size_t field, const Column& values) {
            return unless_malformed([&] { return reader.may_hold(field, values); }, true);
          },
      .ranges = [=](const auto&... fields) { return reader.ranges(fields...); },
  };
}

}  // namespace frazil::parquet_io
