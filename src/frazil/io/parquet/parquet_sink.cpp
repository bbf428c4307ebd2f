#include "frazil/io/formats.h"
#include "frazil/io/parquet/file_encoder.h"
#include "frazil/io/sink/group_writer.h"

namespace frazil::parquet_io {
namespace {

class ParquetWriter final : public GroupWriter {
 public:
  ParquetWriter(OutputFile& file, const Schema& schema, const ParquetWriteOptions& options)
      : GroupWriter(options.row_group_size), encoder_(schema, options), file_(file) {
    FileEncoder::write_header(file_);
  }

 private:
  Write encode(std::vector<Batch> batches) override {
    // Parquet counts a group's rows by its columns.
    if (batches[0].columns.empty()) return [] {};
    return [this, group = encoder_.encode(std::move(batches))] {
      encoder_.write_group(*group, file_);
    };
  }

  void write_end() override { encoder_.write_footer(file_); }

  FileEncoder encoder_;
  OutputFile& file_;
};

class ParquetFormat final : public OutputFormat {
 public:
  explicit ParquetFormat(ParquetWriteOptions options) : options_(std::move(options)) {
    FileEncoder::check_options(options_);
  }

  std::string extension() const override { return ".parquet"; }

  std::unique_ptr<SinkWriter> open(OutputFile& file, const Schema& schema) const override {
    return std::make_unique<ParquetWriter>(file, schema, options_);
  }

 private:
  ParquetWriteOptions options_;
};

}  // namespace
}  // namespace frazil::parquet_io

namespace frazil {

std::shared_ptr<const OutputFormat> parquet_format(ParquetWriteOptions options) {
  return std::make_shared<parquet_io::ParquetFormat>(std::move(options));
}

}  // namespace frazil
