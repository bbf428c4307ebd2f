#include "frazil/io/parquet/morsel_reader.h"

#include <algorithm>
#include <numeric>

#include "frazil/base/check.h"
#include "frazil/io/parquet/nested_reader.h"
#include "frazil/io/parquet/split_structs.h"
#include "frazil/io/scan/columns_in_turns.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/widening.h"

namespace frazil::parquet_io {
namespace {

// Lists are cut into windows that suit the cache, even where memory is ample.
constexpr size_t kListBytesInWindow = size_t{4} << 20;

class ParquetReader final : public MorselReader {
 public:
  ParquetReader(std::shared_ptr<OpenRowGroup> group, RowRange morsel,
                std::span<const size_t> fields, const ReadRequest& request, bool may_widen)
      : group_(std::move(group)),
        footer_(group_->footer()),
        layout_(footer_.layout()),
        may_widen_(may_widen),
        morsel_(morsel),
        window_{morsel.first, morsel.first} {
    if (!fields.empty()) divide_budget(fields, request);
  }

  size_t advance(size_t max_rows) override {
    window_ = {window_.end,
               window_.end + std::min({max_rows, most_rows_, morsel_.end - window_.end})};
    if (window_.first == window_.end) return 0;
    for (const auto& [field, leaf_bytes] : measured_) {
      window_.end = in_context(field, [&] { return reader_of(field).fit(window_, leaf_bytes); });
    }
    return window_.end - window_.first;
  }

  Column read(size_t field, const Indices* rows) override {
    const StoredField& stored = layout_.fields[field];
    if (stored.type.is_null()) {
      return Column::nulls(Null, rows != nullptr ? rows->size() : window_.end - window_.first);
    }
    return in_context(field, [&] {
      if (!stored.refusal.empty())
        fail<ComputeError>("{}; select the other columns", stored.refusal);
      ColumnReader& reader = reader_of(field);
      const Column values = reader.read(window_, rows);
      if (window_.end == morsel_.end) reader.hand_over();
      return conform(values, stored.type);
    });
  }

 private:
  struct Measured {
    size_t field;
    std::vector<size_t> leaf_bytes;
  };

  template <typename Action>
  std::invoke_result_t<Action> in_context(size_t field, const Action& action) const {
    try {
      return action();
    } catch (const Int96OutOfRange& error) {
      if (may_widen_) throw NeedsWiderTypes();
      footer_.fail_in_context(error, field);
    } catch (const ComputeError& error) {
      footer_.fail_in_context(error, field);
    }
  }

  // Zero for a leaf whose rows all have one size.
  size_t varying_bytes(size_t leaf, const ChunkLocation& chunk) const {
    const FlatColumn& column = layout_.leaves[leaf].column;
    if (column.max_repetition == 0 && column.physical != PhysicalType::Bytes &&
        column.type != Binary) {
      return 0;
    }
    return decoded_bytes(column, std::min<size_t>(chunk.level_count, size_t{1} << 32),
                         std::min<size_t>(chunk.uncompressed_size, size_t{1} << 40));
  }

  // Each leaf of strings or lists gets a share of the window, half by its size and half alike.
  void divide_budget(std::span<const size_t> fields, const ReadRequest& request) {
    const ChunkLocations chunks = group_->locations();
    size_t row_bytes = 0;
    size_t varying_leaves = 0;
    uint128_t all_varying = 0;
    for (const size_t field : fields) {
      const StoredField& stored = layout_.fields[field];
      row_bytes += fixed_row_bytes(stored.type);
      for (size_t leaf = stored.first_leaf; leaf < stored.end_leaf; ++leaf, ++leaves_) {
        const size_t bytes = varying_bytes(leaf, (*chunks)[leaf]);
        varying_leaves += bytes > 0 ? 1 : 0;
        all_varying += bytes;
      }
    }
    most_rows_ = std::max<size_t>(1, request.window_bytes / row_bytes);
    held_bytes_ = request.held_bytes;
    for (const size_t field : fields) {
      const StoredField& stored = layout_.fields[field];
      std::vector<size_t> leaf_bytes;
      for (size_t leaf = stored.first_leaf; leaf < stored.end_leaf; ++leaf) {
        const size_t bytes = varying_bytes(leaf, (*chunks)[leaf]);
        size_t& share = leaf_bytes.emplace_back(SIZE_MAX);
        if (bytes == 0) continue;
        size_t affordable =
            request.window_bytes / 2 / varying_leaves +
            static_cast<size_t>(uint128_t{request.window_bytes} / 2 * bytes / all_varying);
        if (layout_.leaves[leaf].column.max_repetition > 0)
          affordable = std::min(affordable, kListBytesInWindow);
        // A dictionary that stays on disk gives each row a copy of its string.
        const ChunkLocation& chunk = (*chunks)[leaf];
        if (bytes > std::min(affordable, request.held_bytes / 2) || chunk.has_shared_prefixes)
          share = affordable;
      }
      if (std::ranges::any_of(leaf_bytes, [](size_t share) { return share != SIZE_MAX; })) {
        measured_.push_back({field, std::move(leaf_bytes)});
      }
    }
  }

  ColumnReader& reader_of(size_t field) {
    std::unique_ptr<ColumnReader>& reader = readers_[field];
    if (reader) return *reader;
    const StoredField& stored = layout_.fields[field];
    std::vector<Chunk*> chunks;
    for (size_t leaf = stored.first_leaf; leaf < stored.end_leaf; ++leaf) {
      chunks.push_back(&group_->chunk(leaf, held_bytes_, leaves_));
    }
    reader = stored.children.empty() ? flat_column_reader(*chunks[0], morsel_)
                                     : nested_column_reader(layout_, stored, chunks);
    return *reader;
  }

  std::shared_ptr<OpenRowGroup> group_;
  const Footer& footer_;
  const FileLayout& layout_;
  bool may_widen_;
  RowRange morsel_;
  RowRange window_;
  size_t most_rows_ = SIZE_MAX;
  size_t held_bytes_ = 0;
  size_t leaves_ = 0;
  std::vector<Measured> measured_;
  std::unordered_map<size_t, std::unique_ptr<ColumnReader>> readers_;
};

}  // namespace

size_t held_by_field(const Footer& footer, const Vector<ChunkLocation>& chunks, size_t field) {
  const StoredField& stored = footer.layout().fields[field];
  size_t bytes = 0;
  for (size_t leaf = stored.first_leaf; leaf < stored.end_leaf; ++leaf) {
    bytes += held_by_reader(chunks[leaf], footer.file().is_remote);
  }
  return bytes;
}

std::unique_ptr<MorselReader> read_morsel(std::shared_ptr<OpenRowGroup> group, RowRange morsel,
                                          std::span<const size_t> fields,
                                          const ReadRequest& request, bool may_widen) {
  morsel = {morsel.first + request.first_row,
            morsel.first + std::min(request.end_row, morsel.end - morsel.first)};
  const Footer& footer = group->footer();
  const ChunkLocations chunks = fields.empty() ? nullptr : group->locations();
  std::vector<size_t> parts;
  std::vector<size_t> structs;
  for (const size_t field : fields) {
    if (footer.layout().fields[field].head &&
        held_by_field(footer, *chunks, field) > request.held_bytes / 2) {
      add_split_fields(footer.layout(), structs.emplace_back(field), parts);
    } else {
      parts.push_back(field);
    }
  }
  std::vector<size_t> held;
  held.reserve(parts.size());
  for (const size_t part : parts) held.push_back(held_by_field(footer, *chunks, part));
  if (parts.size() <= 1 || std::reduce(held.begin(), held.end()) <= request.held_bytes) {
    return std::make_unique<ParquetReader>(std::move(group), morsel, fields, request, may_widen);
  }
  // Chunks that other morsels could share would keep their dictionaries.
  const auto open = [&](std::span<const size_t> some) {
    return std::make_unique<ParquetReader>(
        std::make_shared<OpenRowGroup>(footer, group->index(), chunks), morsel, some, request,
        may_widen);
  };
  return joining_structs(footer.layout(), std::move(structs),
                         read_columns_in_turns(parts, held, request, open));
}

}  // namespace frazil::parquet_io
