#include "frazil/io/parquet/chunk.h"

#include "frazil/base/check.h"
#include "frazil/context/settings.h"

namespace frazil::parquet_io {
namespace {

// Some writers get a chunk's size wrong, so it is only held against pages larger than this.
constexpr size_t kPlausiblePageBytes = size_t{16} << 20;
// Two levels, and a share of the offsets and the indices that they give.
constexpr size_t kBytesPerListLevel = 4;

// How many results to keep for other morsels. Morsels start in order, so those that need the same
// result run close together.
size_t shared_result_limit() { return 2 * settings().threads; }

}  // namespace

size_t decoded_bytes(const FlatColumn& column, size_t levels, size_t stored_bytes) {
  const size_t each = std::max<size_t>(column.type.width(), 1) +
                      (column.max_repetition > 0 ? kBytesPerListLevel : 0);
  if (column.physical == PhysicalType::Bytes) return levels * each + stored_bytes;
  return levels * (each + (column.type == Binary ? column.width : 0));
}

bool Chunk::is_listed() const {
  return listed_levels_ == (column().max_repetition > 0 ? location_.level_count : rows_);
}

PageHeader Chunk::next_data_header() {
  for (;;) {
    const PageHeader header = read_page_header(source_.file, next_header_);
    if (header.size > std::max(location_.uncompressed_size, kPlausiblePageBytes)) {
      fail<ComputeError>("a page claims {} bytes, more than its whole column", header.size);
    }
    const bool is_data = header.type == PageType::Data || header.type == PageType::DataV2;
    if (is_data && header.value_count > 0) return header;
    if (header.type == PageType::Dictionary) {
      if (next_header_ != location_.offset)
        fail<ComputeError>("a dictionary is not the first page");
      dictionary_header_ = header;
    }
    next_header_ = header.body_offset + header.stored_size;
  }
}

void Chunk::list_page(std::unique_lock<InterruptibleMutex>& lock, size_t wanted_row,
                      ReadPages* read_pages) {
  const PageHeader header = next_data_header();
  Entry entry{directory_.size(), listed_rows_, header.value_count, header};
  const size_t levels = listed_levels_ + header.value_count;
  if (column().max_repetition > 0 && levels > location_.level_count) {
    fail<ComputeError>("its pages hold more than the {} values of their chunk",
                       location_.level_count);
  }
  if (column().max_repetition > 0 && levels == location_.level_count) {
    entry.rows = rows_ - listed_rows_;
  } else if (column().max_repetition > 0) {
    const bool may_be_wanted =
        wanted_row <= listed_rows_ ||
        uint128_t{levels} * rows_ > uint128_t{wanted_row} * location_.level_count;
    lock.unlock();
    if (read_pages != nullptr && may_be_wanted) {
      entry.rows = ((*read_pages)[entry.index] = read_page(header, entry.first_row))->rows;
    } else {
      entry.rows = count_page_rows(source_, header);
    }
    lock.lock();
    if (directory_.size() > entry.index) return;
  }
  if (entry.rows > rows_ - listed_rows_) {
    fail<ComputeError>("its pages hold more than the {} rows of their row group", rows_);
  }
  directory_.push_back(entry);
  listed_rows_ += entry.rows;
  listed_levels_ = levels;
  next_header_ = header.body_offset + header.stored_size;
}

Chunk::Entry Chunk::placed_entry(size_t index) {
  if (const auto known = placed_entries_.find(index); known != placed_entries_.end()) {
    return known->second;
  }
  if (placed_entries_.empty() && places_[0].offset > location_.offset) {
    next_header_ = location_.offset;
    next_data_header();  // It notes the dictionary.
  }
  const auto [offset, first_row] = places_[index];
  const size_t end_row = index + 1 < places_.size() ? places_[index + 1].first_row : rows_;
  next_header_ = offset;
  const PageHeader header = next_data_header();
  if (header.value_count != end_row - first_row) {
    fail<ComputeError>("its page index disagrees with its pages");
  }
  return placed_entries_[index] = {index, first_row, header.value_count, header};
}

Chunk::Entry Chunk::entry_at(size_t row, ReadPages* read_pages) {
  std::unique_lock lock(mutex_);
  if (!places_.empty() && row < rows_) {
    return placed_entry(std::ranges::upper_bound(places_, row, {}, &PagePlace::first_row) -
                        places_.begin() - 1);
  }
  while (listed_rows_ <= row) {
    if (is_listed()) fail<ComputeError>("it has too few rows");
    if (read_pages != nullptr) read_pages->clear();
    list_page(lock, row, read_pages);
  }
  return *(std::ranges::upper_bound(directory_, row, {}, &Entry::first_row) - 1);
}

std::optional<Chunk::Entry> Chunk::entry_after(const Entry& entry, ReadPages* read_pages) {
  std::unique_lock lock(mutex_);
  if (!places_.empty()) {
    if (entry.index + 1 == places_.size()) return std::nullopt;
    return placed_entry(entry.index + 1);
  }
  if (directory_.size() == entry.index + 1) {
    if (is_listed()) return std::nullopt;
    list_page(lock, 0, read_pages);
  }
  return directory_[entry.index + 1];
}

bool Chunk::has_large_dictionary() const {
  return column().physical == PhysicalType::Bytes &&
         dictionary_header_.size > source_.large_dictionary_bytes;
}

bool Chunk::has_uneven_blocks(const Entry& entry) const {
  if (entry.header.has_indices()) return has_large_dictionary();
  return column().physical == PhysicalType::Bytes &&
         (entry.header.encoding == Encoding::DeltaBytes || source_.is_large(entry.header));
}

std::shared_ptr<Chunk::SharedPage> Chunk::claim(const Entry& entry, size_t rows) {
  auto found = std::ranges::find(shared_pages_, entry.first_row, &SharedPage::first_row);
  if (found == shared_pages_.end()) {
    if (shared_pages_.size() >= shared_result_limit()) shared_pages_.erase(shared_pages_.begin());
    found = shared_pages_.insert(shared_pages_.end(), std::make_shared<SharedPage>());
    (*found)->first_row = entry.first_row;
    (*found)->unclaimed_rows = entry.rows;
  }
  std::shared_ptr<SharedPage> shared = *found;
  shared->unclaimed_rows -= std::min(rows, shared->unclaimed_rows);
  if (shared->unclaimed_rows == 0) shared_pages_.erase(found);
  return shared;
}

std::shared_ptr<const DataPage> Chunk::read_page(const PageHeader& header, size_t first_row) {
  DataPage page = read_data_page(source_, header);
  page.first_row = first_row;
  if (page.index_runs && has_large_dictionary()) {
    const std::scoped_lock lock(dictionary_mutex_);
    if (!large_dictionary_) large_dictionary_ = read_large_dictionary(source_, dictionary_header_);
    page.blocks = [&dictionary = *large_dictionary_, runs = std::exchange(page.index_runs, {}),
                   width = page.index_width,
                   bytes = source_.block_bytes] { return dictionary.look_up(runs, width, bytes); };
  }
  return std::make_shared<const DataPage>(std::move(page));
}

std::shared_ptr<const DataPage> Chunk::read(const Entry& entry) {
  std::shared_ptr<const DataPage> page = read_page(entry.header, entry.first_row);
  if (page->rows != entry.rows) {
    fail<ComputeError>("its pages do not hold the {} rows of their row group", rows_);
  }
  return page;
}

std::shared_ptr<const DataPage> Chunk::page_at(size_t row, RowRange morsel) {
  const Entry entry = entry_at(row);
  const size_t own_rows =
      std::min(morsel.end, entry.end_row()) - std::max(morsel.first, entry.first_row);
  if (own_rows == entry.rows) return read(entry);
  std::unique_lock lock(mutex_);
  const auto shared = claim(entry, own_rows);
  lock.unlock();

  const std::scoped_lock page_lock(shared->mutex);
  if (!shared->page) shared->page = read(entry);
  return shared->page;
}

const Column& Chunk::dictionary() {
  const std::scoped_lock lock(dictionary_mutex_);
  if (!dictionary_) {
    if (dictionary_header_.type != PageType::Dictionary) {
      fail<ComputeError>("its dictionary page is missing");
    }
    dictionary_ = read_dictionary_page(source_, dictionary_header_);
  }
  return dictionary_;
}

BlockCursor Chunk::take_cursor(const DataPage& page, size_t position) {
  std::unique_lock lock(mutex_);
  std::erase_if(cursors_, [&](const BlockCursor& left) { return left.page_offset < page.offset; });
  auto best = cursors_.end();
  for (auto left = cursors_.begin(); left != cursors_.end(); ++left) {
    const bool fits = left->page_offset == page.offset && left->first <= position;
    if (fits && (best == cursors_.end() || left->first > best->first)) best = left;
  }
  if (best == cursors_.end()) {
    lock.unlock();
    return {page.offset, page.blocks()};
  }
  BlockCursor cursor = std::move(*best);
  cursors_.erase(best);
  return cursor;
}

void Chunk::leave_cursor(BlockCursor cursor) {
  const std::scoped_lock lock(mutex_);
  if (cursors_.size() >= shared_result_limit()) cursors_.erase(cursors_.begin());
  cursors_.push_back(std::move(cursor));
}

}  // namespace frazil::parquet_io
