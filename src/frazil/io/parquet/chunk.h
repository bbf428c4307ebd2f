// A column chunk: one column's pages in one row group, shared by that group's morsels. Thread-safe.
//
// Everything is read when first asked for, and once: page headers, the dictionary, and the pages
// that straddle two morsels.
#pragma once

#include <deque>
#include <mutex>

#include "frazil/io/parquet/data_page.h"

namespace frazil::parquet_io {

// Rows of a row group.
struct RowRange {
  size_t first = 0;
  size_t end = 0;
};

// How many decoded results to cache for other morsels. Morsels start in order, so those that need
// the same result run close together.
size_t shared_result_limit();

class Chunk {
 public:
  // `file` and `column` outlive the chunk.
  Chunk(const InputFile& file, const FlatColumn& column, ChunkLocation location, size_t rows)
      : file_(file),
        column_(column),
        location_(location),
        rows_(rows),
        next_header_(location.offset) {}

  // The page that holds `row`, for the reader of `morsel`.
  std::shared_ptr<const DataPage> page_at(size_t row, RowRange morsel);
  // The decoded dictionary page, as a flat column that is the same on every call.
  const Column& dictionary();

 private:
  struct Entry {
    size_t first_row;
    PageHeader header;
  };
  struct SharedPage {
    size_t first_row = 0;
    size_t unclaimed_rows = 0;
    std::mutex mutex;
    std::shared_ptr<const DataPage> page;
  };

  const Entry& find_entry(size_t row);
  std::shared_ptr<SharedPage> claim(const Entry& entry, size_t rows);
  std::shared_ptr<const DataPage> read(const Entry& entry) const;

  const InputFile& file_;
  const FlatColumn& column_;
  const ChunkLocation location_;
  const size_t rows_;

  std::mutex mutex_;
  Vector<Entry> directory_;
  size_t listed_rows_ = 0;
  size_t next_header_;
  std::deque<std::shared_ptr<SharedPage>> shared_pages_;
  PageHeader dictionary_header_;  // Settled before the first data page is listed.

  std::mutex dictionary_mutex_;
  Column dictionary_;
};

}  // namespace frazil::parquet_io
