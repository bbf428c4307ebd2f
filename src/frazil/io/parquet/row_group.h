// A row group that is being read: its open file, and the chunks that its morsels share.
// Thread-safe.
#pragma once

#include <unordered_map>

#include "frazil/io/parquet/library_chunk.h"

namespace frazil::parquet_io {

class OpenRowGroup {
 public:
  // `footer` outlives this. Morsels start at the multiples of `morsel_rows`.
  OpenRowGroup(const Footer& footer, size_t group, size_t morsel_rows)
      : footer_(footer), group_(group), morsel_rows_(morsel_rows) {}

  // The reader must not outlive this.
  std::unique_ptr<ColumnReader> reader(size_t column, RowRange morsel);
  // As reader(), but through libparquet. For a retry after our own decoder has thrown
  // UnknownEncoding.
  std::unique_ptr<ColumnReader> library_reader(size_t column, RowRange morsel);

 private:
  struct SharedColumn {
    std::shared_ptr<const InputFile> file;
    std::optional<Chunk> own;
    std::optional<LibraryChunk> library;
  };

  // Null if it is for the library to decode.
  Chunk* own_chunk(size_t column);
  LibraryChunk& library_chunk(size_t column);

  const Footer& footer_;
  size_t group_;
  size_t morsel_rows_;
  std::mutex mutex_;
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<LibraryFile> library_file_;
  std::unordered_map<size_t, SharedColumn> columns_;
};

}  // namespace frazil::parquet_io
