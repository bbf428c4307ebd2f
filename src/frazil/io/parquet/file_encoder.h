// Turns batches into the bytes of a Parquet file, through libparquet.
//
// libparquet writes one row group after another. To encode several at once, each goes into a file
// of its own in memory, which learns its real position only when its pages are copied out; the
// footers of those files are then merged.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/column/schema.h"
#include "frazil/io/file/output_file.h"
#include "frazil/io/sink_options.h"

namespace frazil::parquet_io {

// A row group's compressed pages, in memory.
class EncodedGroup;

class FileEncoder {
 public:
  // Throws ArgumentError.
  static void check_options(const ParquetWriteOptions& options);

  // Throws if Parquet cannot hold the schema.
  FileEncoder(const Schema& schema, const ParquetWriteOptions& options);
  ~FileEncoder();
  FileEncoder(const FileEncoder&) = delete;
  FileEncoder& operator=(const FileEncoder&) = delete;

  // Of flat columns. Thread-safe, unlike the other methods.
  std::shared_ptr<EncodedGroup> encode(std::vector<Batch> batches) const;

  static void write_header(OutputFile& file);
  void write_group(EncodedGroup& group, OutputFile& file);
  void write_footer(OutputFile& file);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frazil::parquet_io
