// Queries that start from files.
#pragma once

#include "frazil/api/data_frame.h"

namespace frazil {

// One file, folder or glob, or several.
class Paths {
 public:
  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  template <std::convertible_to<std::filesystem::path> Path>
  Paths(const Path& path) : paths_{std::filesystem::path(path).string()} {}
  Paths(std::initializer_list<std::filesystem::path> paths) : paths_(paths.begin(), paths.end()) {}
  template <typename Path>
  Paths(const std::vector<Path>& paths) : paths_(paths.begin(), paths.end()) {}
  // NOLINTEND(*-explicit-constructor)

  const std::vector<std::string>& strings() const { return paths_; }

 private:
  std::vector<std::string> paths_;
};

inline LazyFrame scan_parquet(const Paths& paths, const ParquetScanOptions& options = {}) {
  return LazyFrame::from_plan(make_scan(parquet_source(paths.strings(), options)));
}

inline DataFrame read_parquet(const Paths& paths, const ParquetScanOptions& options = {}) {
  return scan_parquet(paths, options).collect();
}

}  // namespace frazil
