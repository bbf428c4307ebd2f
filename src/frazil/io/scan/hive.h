// Hive partitions: columns whose values are spelled in a file's path, as folders `name=value`.
#pragma once

#include "frazil/column/column.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/scan_options.h"

namespace frazil {

inline constexpr std::string_view kNullPartition = "__HIVE_DEFAULT_PARTITION__";

struct HiveColumn {
  std::string name;
  Column text;  // A row for each file. Binary, if some are not UTF-8.
};

// Looks at each path from its byte `start` on. Unless `may_differ`, all must name the same columns.
std::vector<HiveColumn> find_hive_columns(std::span<const ScanFile> files, size_t start,
                                          bool may_differ);

// The values as the type that the options give, or else `stored`, or else the one that they look
// like, if that keeps them apart. A placeholder if the files' own column is to be read, since text
// cannot spell its type.
Column parse_hive_column(const HiveColumn& column, const ScanOptions& options,
                         const std::optional<DataType>& stored);

// The folders for the keys' values in one row: "year=2024/city=S%C3%A3o%20Paulo/".
std::string hive_folder(std::span<const std::string> names, std::span<const Column> keys,
                        size_t row);

}  // namespace frazil
