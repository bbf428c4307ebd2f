// The file formats, as sources for a scan and as formats for a sink.
#pragma once

#include "frazil/base/export.h"
#include "frazil/io/scan_options.h"
#include "frazil/io/sink_options.h"

namespace frazil {

class OutputFormat;
class Source;

enum class IpcLayout : uint8_t { File, Stream };
enum class JsonLayout : uint8_t { Lines, Array };

// All of these throw ArgumentError for a bad option, and touch no file.
std::shared_ptr<const Source> parquet_source(std::vector<Input> inputs, ScanOptions scan);
std::shared_ptr<const Source> ipc_source(std::vector<Input> inputs, ScanOptions scan);
std::shared_ptr<const Source> csv_source(std::vector<Input> inputs, CsvOptions options,
                                         ScanOptions scan);
std::shared_ptr<const Source> json_source(std::vector<Input> inputs, JsonLayout layout,
                                          JsonOptions options, ScanOptions scan);

std::shared_ptr<const Source> lines_source(std::vector<Input> inputs, const LinesOptions& options,
                                           ScanOptions scan);

// Gives extra key-value metadata for each file's footer, from the file's Arrow schema in Base64.
using MetadataOfFile = std::function<std::map<std::string, std::string>(const std::string&)>;

FRAZIL_EXPORT std::shared_ptr<const OutputFormat> parquet_format(
    ParquetWriteOptions options, MetadataOfFile metadata_of_file = {});
FRAZIL_EXPORT std::shared_ptr<const OutputFormat> ipc_format(IpcLayout layout,
                                                             IpcWriteOptions options);
FRAZIL_EXPORT std::shared_ptr<const OutputFormat> csv_format(CsvWriteOptions options);
FRAZIL_EXPORT std::shared_ptr<const OutputFormat> json_format(JsonLayout layout,
                                                              const TextCompression& options);

// The key-value pairs in the footer of the first file.
std::map<std::string, std::string> parquet_metadata(std::span<const Input> inputs,
                                                    const ScanOptions& scan);

}  // namespace frazil
