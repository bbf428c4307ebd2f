// A column of one row group that libparquet decodes for us: a nested one, or one in a rare
// encoding.
//
// libparquet only reads a chunk from its start, so the row group's morsels share one pass. A morsel
// that needs later rows also decodes the earlier ones, and caches them for their morsels.
// Thread-safe.
#pragma once

#include <map>

#include "frazil/io/parquet/column_reader.h"
#include "frazil/io/parquet/footer.h"

namespace frazil::parquet_io {

// libparquet's reader for a file. Making one takes time for every column, so chunks share it.
class LibraryFile;
std::shared_ptr<LibraryFile> open_in_library(const Footer& footer,
                                             std::shared_ptr<const InputFile> file,
                                             size_t morsel_rows);

class LibraryChunk {
 public:
  LibraryChunk(std::shared_ptr<LibraryFile> file, size_t group, size_t column);
  ~LibraryChunk();
  LibraryChunk(const LibraryChunk&) = delete;
  LibraryChunk& operator=(const LibraryChunk&) = delete;

  // Decodes the morsel's rows.
  std::unique_ptr<ColumnReader> reader(RowRange morsel);

 private:
  class Pass;

  std::shared_ptr<LibraryFile> file_;
  size_t group_;
  size_t column_;
  std::mutex mutex_;
  std::unique_ptr<Pass> pass_;
  std::map<size_t, Column> passed_over_;  // By first row.
};

}  // namespace frazil::parquet_io
