// Writes what ends a Parquet file: all column indexes, all offset indexes, and the footer.
//
// These grow with the row groups times the columns, so they wait in a store that can spill.
// libparquet serialises only the schema, since its description of a chunk takes ten times the
// stored size, in memory that is not counted.
#pragma once

#include <memory>

#include "frazil/fs/output_file.h"
#include "frazil/io/parquet/chunk_description.h"
#include "frazil/store/batch_store.h"

namespace frazil::parquet_io {

class FooterWriter {
 public:
  struct RowGroup {
    size_t rows = 0;
    size_t offset = 0;
    size_t stored_bytes = 0;
    size_t uncompressed_bytes = 0;
  };

  void add_row_group(const RowGroup& group, std::span<const ChunkDescription> chunks);
  // Ends the file. `without_rows` is the footer that it would have with no row groups.
  void write(OutputFile& file, std::string_view without_rows);

 private:
  void write_indexes(OutputFile& file, size_t kind) const;
  void write_row_groups(OutputFile& file, size_t column_indexes, size_t offset_indexes);

  Vector<RowGroup> groups_;
  // A batch for each group, with a row for each chunk and a column for each part of its
  // description.
  BatchStore chunks_{{Binary, Binary, Binary}};
};

}  // namespace frazil::parquet_io
