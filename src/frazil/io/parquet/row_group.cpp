#include "frazil/io/parquet/row_group.h"

namespace frazil::parquet_io {

OpenRowGroup::SharedColumn& OpenRowGroup::open_column(size_t column) {
  const std::scoped_lock lock(mutex_);
  SharedColumn& shared = columns_[column];
  if (shared.own || shared.library) return shared;
  if (!file_) file_ = footer_.file().open();
  const std::optional<FlatColumn>& flat = footer_.column(column).flat;
  if (const auto location = footer_.flat_chunk(group_, column); location && flat) {
    shared.file = footer_.file().is_remote
                      ? reading_ahead(file_, location->offset + location->stored_size)
                      : file_;
    shared.own.emplace(*shared.file, *flat, *location, footer_.group_rows()[group_]);
  } else {
    if (!library_file_) library_file_ = open_in_library(footer_, file_, morsel_rows_);
    shared.library.emplace(library_file_, group_, column);
  }
  return shared;
}

std::unique_ptr<ColumnReader> OpenRowGroup::reader(size_t column, RowRange morsel) {
  SharedColumn& shared = open_column(column);
  if (shared.library) return shared.library->reader(morsel);
  return flat_column_reader(shared.own.value(), morsel);
}

}  // namespace frazil::parquet_io
