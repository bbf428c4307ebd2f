#include "frazil/io/parquet/column_reader.h"

#include <ranges>

#include "frazil/io/parquet/page_values.h"
#include "frazil/platform/cpu.h"

namespace frazil::parquet_io {
namespace {

using Positions = std::span<const uint32_t>;

class FlatColumnReader final : public ColumnReader {
 public:
  FlatColumnReader(Chunk& chunk, RowRange morsel)
      : chunk_(chunk), morsel_(morsel), values_(chunk) {}

  size_t fit(RowRange window, std::span<const size_t> leaf_bytes) override {
    size_t bytes = leaf_bytes[0];
    if (bytes == SIZE_MAX) return window.end;
    for (size_t row = window.first; row < window.end;) {
      const Chunk::Entry entry = chunk_.entry_at(row);
      if (chunk_.has_uneven_blocks(entry))
        return row > window.first ? row : end_of_block(row, std::min(window.end, entry.end_row()));
      const size_t row_bytes =
          divide_up(decoded_bytes(chunk_.column(), entry.rows, entry.header.size), entry.rows);
      if (bytes / row_bytes < entry.end_row() - row)
        return std::clamp(row + bytes / row_bytes, window.first + 1, window.end);
      bytes -= (entry.end_row() - row) * row_bytes;
      row = entry.end_row();
    }
    return window.end;
  }

  Column read(RowRange window, const Indices* rows) override {
    std::vector<Column> parts;
    if (rows == nullptr || rows->size() == window.end - window.first) {
      for (size_t row = window.first; row < window.end; row = page_end_) {
        turn_to(row);
        parts.push_back(rows_from(row - page_->first_row, std::min(window.end, page_end_) - row));
      }
    } else {
      for (const uint32_t* next = rows->begin(); next != rows->end();) {
        turn_to(window.first + *next);
        const uint32_t* end = window.end <= page_end_
                                  ? rows->end()
                                  : std::lower_bound(next, rows->end(), page_end_ - window.first);
        parts.push_back(
            rows_at({next, end}, static_cast<uint32_t>(window.first - page_->first_row)));
        next = end;
      }
    }
    return join_parts(parts);
  }

  void hand_over() override { values_.hand_over(); }

 private:
  void turn_to(size_t row) {
    if (row < page_end_) return;
    values_.turn_to(nullptr);
    page_ = nullptr;  // The next page can then reuse its memory, which is still in the cache.
    page_ = chunk_.page_at(row, morsel_);
    page_end_ = page_->first_row + page_->rows;
    values_.turn_to(page_.get());
  }

  // The first row, up to `end`, whose value lies in a later block than that of `row`.
  size_t end_of_block(size_t row, size_t end) {
    turn_to(row);
    const size_t block_end = values_.block_end(page_->position_of(row - page_->first_row));
    const auto later = std::views::iota(row + 1, end);
    return row + 1 +
           static_cast<size_t>(std::ranges::partition_point(
                                   later,
                                   [&](size_t other) {
                                     return page_->position_of(other + 1 - page_->first_row) <=
                                            block_end;
                                   }) -
                               later.begin());
  }

  Column rows_from(size_t first, size_t count) {
    const size_t position = page_->position_of(first);
    const Column values = values_.range(position, page_->position_of(first + count) - position);
    return spread(values, count, page_->validity.slice(first));
  }

  // Here and below, `shift` is added modulo 2^32, since a window may start before its page.
  Column rows_at(Positions rows, uint32_t shift) {
    if (!page_->validity) return values_.pick(rows, shift);
    Vector<uint32_t> positions(rows.size());
    size_t found = 0;
    const Bitmap validity = vectorized([&] {
      return Bitmap::from_test(rows.size(), [&](size_t i) {
        const uint32_t row = rows[i] + shift;
        const bool is_valid = page_->validity[row];
        positions[found] = page_->position_of(row);
        found += static_cast<size_t>(is_valid);
        return is_valid;
      });
    });
    const Column values =
        found > 0 ? values_.pick({positions.data(), found}, 0) : values_.range(0, 0);
    return spread(values, rows.size(), validity);
  }

  Chunk& chunk_;
  RowRange morsel_;
  std::shared_ptr<const DataPage> page_;
  size_t page_end_ = 0;
  PageValues values_;
};

}  // namespace

std::unique_ptr<ColumnReader> flat_column_reader(Chunk& chunk, RowRange morsel) {
  return std::make_unique<FlatColumnReader>(chunk, morsel);
}

}  // namespace frazil::parquet_io
