#include "frazil/io/parquet/leaf_reader.h"

#include <bit>

#include "frazil/base/check.h"

namespace frazil::parquet_io {
namespace {

// A window of this size ends with its page, so that its values need no copy.
constexpr size_t kWorthwhileWindowBytes = 256 << 10;
// Levels are decoded in several passes, which should find them in the cache.
constexpr size_t kLevelsInWindow = size_t{1} << 19;

}  // namespace

size_t LeafReader::fit(RowRange window, size_t bytes) {
  Chunk::ReadPages* const ahead = std::exchange(was_read_, false) ? &ahead_ : nullptr;
  if (ahead == nullptr) ahead_.clear();
  size_t spent = 0;
  size_t row = window.first;
  for (std::optional entry = chunk_.entry_at(row, ahead); entry;
       entry = chunk_.entry_after(*entry, ahead)) {
    const size_t levels = entry->header.value_count;
    const size_t page_bytes = decoded_bytes(column_, levels, entry->header.size);
    const bool is_uneven = chunk_.has_uneven_blocks(*entry);
    // Within such a page, the lengths of the rows matter.
    if (page_bytes > bytes || is_uneven) {
      if (row > window.first) return row;
      seek(row);
      size_t affordable = std::min(bytes / divide_up(page_bytes, levels), kLevelsInWindow);
      if (is_uneven) affordable = std::min(affordable, values_.block_end(position_) - position_);
      if (is_uneven && position_ == page_->value_count) affordable = kLevelsInWindow;
      return std::clamp(row + rows_within(affordable), row + 1, window.end);
    }
    if (spent + page_bytes > bytes && row > window.first) return row;
    spent += entry->rows == 0 ? page_bytes : page_bytes * (entry->end_row() - row) / entry->rows;
    row = entry->end_row();
    if (row >= window.end || (spent >= kWorthwhileWindowBytes && column_.max_repetition > 0)) break;
  }
  return std::min(row, window.end);
}

// How many whole rows lie within the page's next levels.
size_t LeafReader::rows_within(size_t levels) const {
  if (levels >= page_->level_count - level_) return entry_.end_row() - row_;
  if (column_.max_repetition == 0) return levels;
  return RunReader(repetitions_).count_equal(level_ + 1, level_ + levels + 1, 0);
}

void LeafReader::turn_to(const Chunk::Entry& entry) {
  values_.turn_to(nullptr);
  page_ = nullptr;
  const auto known = ahead_.find(entry.index);
  page_ = known != ahead_.end() ? known->second : chunk_.read(entry);
  ahead_.erase(ahead_.begin(), ahead_.upper_bound(entry.index));
  entry_ = entry;
  repetitions_ = RunReader(page_->repetitions, std::bit_width(column_.max_repetition));
  definitions_ = RunReader(page_->definitions, std::bit_width(column_.max_definition));
  values_.turn_to(page_.get());
  level_ = position_ = 0;
  row_ = entry.first_row;
}

// The level at which a row starts, or the page's end.
size_t LeafReader::start_of(size_t row) const {
  if (row >= entry_.end_row()) return page_->level_count;
  if (column_.max_repetition == 0) return row - entry_.first_row;
  return RunReader(repetitions_).find_zero(level_, page_->level_count, row - row_);
}

void LeafReader::seek(size_t row) {
  if (!page_ || row >= entry_.end_row()) turn_to(chunk_.entry_at(row, &ahead_));
  const size_t start = start_of(row);
  if (row == 0 && start > 0) fail<ComputeError>("its first value belongs to no row");
  if (column_.max_repetition == 0) {
    position_ = page_->position_of(start);
  } else {
    position_ += definitions_.count_equal(level_, start, column_.max_definition);
    // This keeps the runs in step, so that later searches need not pass them again.
    if (start > level_) repetitions_.count_equal(start - 1, start, 0);
  }
  level_ = start;
  row_ = row;
}

void LeafReader::read_levels(size_t end, LeafRows& rows, std::vector<Column>& parts) {
  const size_t count = end - level_;
  if (count == 0) return;
  size_t values = count;
  if (column_.max_repetition > 0) {
    repetitions_.read_bytes(level_, count, rows.repetitions.extend(count));
  }
  if (column_.max_definition > 0) {
    if (page_->value_count < page_->level_count) {
      values = RunReader(definitions_).count_equal(level_, end, column_.max_definition);
    }
    definitions_.read_bytes(level_, count, rows.definitions.extend(count));
  }
  if (values > 0) parts.push_back(values_.range(position_, values));
  rows.level_count += count;
  position_ += values;
  level_ = end;
}

LeafRows LeafReader::read(RowRange rows) {
  was_read_ = true;
  seek(rows.first);
  LeafRows result;
  std::vector<Column> parts;
  for (;;) {
    read_levels(start_of(rows.end), result, parts);
    row_ = std::min(rows.end, entry_.end_row());
    // Within lists, only the next page can tell whether the last row goes on.
    if (level_ < page_->level_count || (row_ == rows.end && column_.max_repetition == 0)) break;
    const std::optional<Chunk::Entry> next = chunk_.entry_after(entry_, &ahead_);
    if (!next) break;
    turn_to(*next);
  }
  result.values = parts.empty() ? Column::empty(column_.type) : join_parts(parts);
  return result;
}

}  // namespace frazil::parquet_io
