// Builds a Parquet file's footer, which grows with the row groups times the columns.
//
// libparquet's description of a column chunk takes ten times its stored size, in memory that is not
// counted. So row groups are serialised now and then, and wait in a store that can spill.
#pragma once

#include <parquet/metadata.h>

#include "frazil/fs/output_file.h"
#include "frazil/store/batch_store.h"

namespace frazil::parquet_io {

class FooterWriter {
 public:
  FooterWriter(std::shared_ptr<parquet::SchemaDescriptor> schema,
               std::shared_ptr<parquet::WriterProperties> properties);

  // The builder is valid until the next call, and must be finished by then.
  parquet::RowGroupMetaDataBuilder& add_row_group(size_t rows);
  // Ends the file.
  void write(OutputFile& file, const std::shared_ptr<const arrow::KeyValueMetadata>& pairs);

 private:
  std::string take_serialized(const std::shared_ptr<const arrow::KeyValueMetadata>& pairs = {});
  void store_row_groups();

  std::shared_ptr<parquet::SchemaDescriptor> schema_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::unique_ptr<parquet::FileMetaDataBuilder> builder_;
  size_t rows_ = 0;
  size_t groups_ = 0;
  size_t stored_rows_ = 0;
  size_t stored_groups_ = 0;
  BatchStore stored_{{Binary}};
  // The sizes of what comes before a footer's count of rows, and after its row groups.
  size_t head_bytes_ = 0;
  size_t tail_bytes_ = 0;
};

}  // namespace frazil::parquet_io
