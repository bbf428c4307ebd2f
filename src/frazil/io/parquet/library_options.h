// The settings under which libparquet reads, so that a footer and a reader see the same types.
#pragma once

#include <parquet/properties.h>

namespace frazil::parquet_io {

inline parquet::ArrowReaderProperties arrow_reader_properties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_arrow_extensions_enabled(false);
  properties.set_list_type(arrow::Type::LARGE_LIST);
  return properties;
}

}  // namespace frazil::parquet_io
