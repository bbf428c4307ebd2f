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

// Parses each path from byte `start` on. Unless `may_differ`, all paths must have the same keys.
std::vector<HiveColumn> find_hive_columns(std::span<const ScanFile> files, size_t start,
                                          bool may_differ);

// The first `rows` of each column that a path can spell, by name. `stored` is the files' own
// schema.
std::vector<std::pair<std::string, Column>> hive_values(std::span<const HiveColumn> columns,
                                                        size_t rows, const ScanOptions& options,
                                                        const Schema& stored);

// The folders for the keys' values in one row: "year=2024/city=S%C3%A3o%20Paulo/".
std::string hive_folder(std::span<const std::string> names, std::span<const Column> keys,
                        size_t row);

}  // namespace frazil
