#include "frazil/fs/table_formats.h"

#include <set>

#include "frazil/base/check.h"

namespace frazil {
namespace {

// Delta puts files in folders with short random names, if its columns can be renamed.
constexpr size_t kRandomPrefixBytes = 2;

void refuse_table(const std::string& folder, const char* log, const ListNames& list) {
  for (const std::string& name : list(folder + "/" + log)) {
    const auto format = table_format_of_entry(fmt::format("{}/{}", log, name));
    if (!format) continue;
    fail<ComputeError>(
        "'{}' is a table in {} format, whose files also hold deleted rows; read it with {}, or "
        "give a list of files to read just those",
        folder, *format,
        format == "Delta"     ? "scan_delta"
        : format == "Iceberg" ? "scan_iceberg"
                              : "Hudi's own reader");
  }
}

}  // namespace

std::optional<std::string> table_format_of_entry(std::string_view name) {
  if (name.starts_with("_delta_log/")) return "Delta";
  if (name.starts_with(".hoodie/")) return "Hudi";
  if (name.starts_with("metadata/") && name.find(".metadata.json") != std::string_view::npos) {
    return "Iceberg";
  }
  return std::nullopt;
}

void refuse_files_of_tables(std::span<const std::string> paths, const ListNames& list) {
  std::set<std::pair<std::string, bool>> seen;
  for (std::string folder : paths) {
    if (!folder.ends_with(".parquet")) continue;
    // Another dataset may lie in a subfolder of a Delta table, under a name that no partition has.
    bool may_be_delta = true;
    for (size_t end = 0; (end = folder.rfind('/')) != std::string::npos && end > 0;) {
      folder.resize(end);
      if (folder.ends_with('/') || !seen.emplace(folder, may_be_delta).second) break;
      const std::string name = folder.substr(folder.rfind('/') + 1);
      if (name == "_delta_log" || name == ".hoodie") break;
      if (may_be_delta) refuse_table(folder, "_delta_log", list);
      refuse_table(folder, ".hoodie", list);
      if (name == "data") refuse_table(folder.substr(0, folder.rfind('/')), "metadata", list);
      may_be_delta &= name.find('=') != std::string::npos || name.size() <= kRandomPrefixBytes;
    }
  }
}

}  // namespace frazil
