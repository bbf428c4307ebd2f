// A column chunk: one leaf's pages in one row group, shared by that group's morsels. Thread-safe.
//
// Everything is read when first asked for, and once: page headers, the dictionary, and the pages
// that straddle two morsels.
#pragma once

#include <map>

#include "frazil/io/parquet/data_page.h"
#include "frazil/parallel/waiting.h"

namespace frazil::parquet_io {

// Rows of a row group.
struct RowRange {
  size_t first = 0;
  size_t end = 0;
};

// Where a data page starts, in the file and among the group's rows.
struct PagePlace {
  size_t offset = 0;
  size_t first_row = 0;
};

// How far a reader has decoded a page that comes in blocks.
struct BlockCursor {
  size_t page_offset = 0;
  std::unique_ptr<PlainBlocks> blocks;
  Column block;
  size_t first = 0;  // The positions that `block` holds.
  size_t end = 0;
};

// About what these levels and their stored bytes take once they are decoded.
size_t decoded_bytes(const FlatColumn& column, size_t levels, size_t stored_bytes);

class Chunk {
 public:
  struct Entry {
    size_t index;  // Among the data pages.
    size_t first_row;
    size_t rows;  // That start in it.
    PageHeader header;

    size_t end_row() const { return first_row + rows; }
  };
  // Within lists, only a page's contents tell its rows. A caller that expects to read the pages
  // that it lists passes this to get them, by index, so that they are decompressed once.
  using ReadPages = std::map<size_t, std::shared_ptr<const DataPage>>;

  // With `places`, which a chunk outside lists may have, only the wanted pages' headers are read.
  Chunk(const PageSource& source, const ChunkLocation& location, size_t rows,
        Vector<PagePlace> places)
      : source_(source),
        location_(location),
        rows_(rows),
        places_(std::move(places)),
        next_header_(location.offset) {}

  const FlatColumn& column() const { return source_.column; }

  // The page in which `row` starts.
  Entry entry_at(size_t row, ReadPages* read_pages = nullptr);
  // None after the last.
  std::optional<Entry> entry_after(const Entry& entry, ReadPages* read_pages = nullptr);
  // Whether the page's header says too little of the size of any part of its values.
  bool has_uneven_blocks(const Entry& entry) const;

  std::shared_ptr<const DataPage> read(const Entry& entry);
  // Outside lists: the page that holds `row`, for the reader of `morsel`.
  std::shared_ptr<const DataPage> page_at(size_t row, RowRange morsel);
  // The decoded dictionary page, as a flat column that is the same on every call.
  const Column& dictionary();

  // A page in blocks can only be decoded from its start, so a later morsel goes on from where an
  // earlier one stopped. The cursor is not past `position`.
  BlockCursor take_cursor(const DataPage& page, size_t position);
  void leave_cursor(BlockCursor cursor);

 private:
  struct SharedPage {
    size_t first_row = 0;
    size_t unclaimed_rows = 0;
    InterruptibleMutex mutex;
    std::shared_ptr<const DataPage> page;
  };

  bool is_listed() const;
  bool has_large_dictionary() const;
  std::shared_ptr<const DataPage> read_page(const PageHeader& header, size_t first_row);
  PageHeader next_data_header();
  Entry placed_entry(size_t index);
  void list_page(std::unique_lock<InterruptibleMutex>& lock, size_t wanted_row,
                 ReadPages* read_pages);
  std::shared_ptr<SharedPage> claim(const Entry& entry, size_t rows);

  const PageSource source_;
  const ChunkLocation location_;
  const size_t rows_;
  const Vector<PagePlace> places_;

  std::optional<LargeDictionary> large_dictionary_;  // Under `dictionary_mutex_`.

  InterruptibleMutex mutex_;
  Vector<Entry> directory_;
  std::map<size_t, Entry> placed_entries_;  // By index, in place of `directory_`.
  size_t listed_rows_ = 0;
  size_t listed_levels_ = 0;
  size_t next_header_;
  std::vector<std::shared_ptr<SharedPage>> shared_pages_;
  std::vector<BlockCursor> cursors_;
  PageHeader dictionary_header_;  // Settled before the first data page is listed.

  InterruptibleMutex dictionary_mutex_;
  Column dictionary_;
};

}  // namespace frazil::parquet_io
