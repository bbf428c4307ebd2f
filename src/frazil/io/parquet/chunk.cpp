#include "frazil/io/parquet/chunk.h"

#include "frazil/base/check.h"
#include "frazil/context/settings.h"

namespace frazil::parquet_io {
namespace {

// Some writers get a chunk's size wrong, so it is only held against pages larger than this.
constexpr size_t kPlausiblePageBytes = size_t{16} << 20;

}  // namespace

size_t shared_result_limit() { return 2 * settings().threads; }

const Chunk::Entry& Chunk::find_entry(size_t row) {
  while (listed_rows_ <= row) {
    const PageHeader header = read_page_header(file_, next_header_);
    if (header.size > std::max(location_.uncompressed_size, kPlausiblePageBytes)) {
      fail<ComputeError>("a page claims {} bytes, more than its whole column", header.size);
    }
    if (header.type == PageType::Dictionary) {
      if (next_header_ != location_.offset)
        fail<ComputeError>("a dictionary is not the first page");
      dictionary_header_ = header;
    } else if (header.type == PageType::Data || header.type == PageType::DataV2) {
      if (header.value_count > rows_ - listed_rows_) {
        fail<ComputeError>("its pages hold more than the {} rows of their row group", rows_);
      }
      if (header.value_count > 0) directory_.push_back({listed_rows_, header});
      listed_rows_ += header.value_count;
    }
    next_header_ = header.body_offset + header.stored_size;
  }
  return *(std::ranges::upper_bound(directory_, row, {}, &Entry::first_row) - 1);
}

std::shared_ptr<Chunk::SharedPage> Chunk::claim(const Entry& entry, size_t rows) {
  auto found = std::ranges::find(shared_pages_, entry.first_row, &SharedPage::first_row);
  if (found == shared_pages_.end()) {
    if (shared_pages_.size() >= shared_result_limit()) shared_pages_.pop_front();
    found = shared_pages_.insert(shared_pages_.end(), std::make_shared<SharedPage>());
    (*found)->first_row = entry.first_row;
    (*found)->unclaimed_rows = entry.header.value_count;
  }
  std::shared_ptr<SharedPage> shared = *found;
  shared->unclaimed_rows -= std::min(rows, shared->unclaimed_rows);
  if (shared->unclaimed_rows == 0) shared_pages_.erase(found);
  return shared;
}

std::shared_ptr<const DataPage> Chunk::read(const Entry& entry) const {
  DataPage page = read_data_page(file_, column_, location_.codec, entry.header);
  page.first_row = entry.first_row;
  return std::make_shared<const DataPage>(std::move(page));
}

std::shared_ptr<const DataPage> Chunk::page_at(size_t row, RowRange morsel) {
  std::unique_lock lock(mutex_);
  const Entry entry = find_entry(row);
  const size_t own_rows = std::min(morsel.end, entry.first_row + entry.header.value_count) -
                          std::max(morsel.first, entry.first_row);
  const auto shared = own_rows < entry.header.value_count ? claim(entry, own_rows) : nullptr;
  lock.unlock();

  if (!shared) return read(entry);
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
    dictionary_ = read_dictionary_page(file_, column_, location_.codec, dictionary_header_);
  }
  return dictionary_;
}

}  // namespace frazil::parquet_io
