#include "frazil/io/parquet/row_group.h"

namespace frazil::parquet_io {

Chunk* OpenRowGroup::own_chunk(size_t column) {
  const std::scoped_lock lock(mutex_);
  SharedColumn& shared = columns_[column];
  if (shared.library) return nullptr;
  if (shared.own) return &*shared.own;
  if (!file_) file_ = footer_.file().open();
  const std::optional<FlatColumn>& flat = footer_.column(column).flat;
  const std::optional<ChunkLocation> location = footer_.flat_chunk(group_, column);
  if (!location || !flat) return nullptr;
  shared.file = footer_.file().is_remote
                    ? reading_ahead(file_, location->offset + location->stored_size)
                    : file_;
  return &shared.own.emplace(*shared.file, *flat, *location, footer_.group_rows()[group_]);
}

LibraryChunk& OpenRowGroup::library_chunk(size_t column) {
  const std::scoped_lock lock(mutex_);
  SharedColumn& shared = columns_[column];
  if (shared.library) return *shared.library;
  if (!library_file_) library_file_ = open_in_library(footer_, file_, morsel_rows_);
  return shared.library.emplace(library_file_, group_, column);
}

std::unique_ptr<ColumnReader> OpenRowGroup::reader(size_t column, RowRange morsel) {
  Chunk* const own = own_chunk(column);
  return own != nullptr ? flat_column_reader(*own, morsel) : library_reader(column, morsel);
}

std::unique_ptr<ColumnReader> OpenRowGroup::library_reader(size_t column, RowRange morsel) {
  return library_chunk(column).reader(morsel);
}

}  // namespace frazil::parquet_io
