#include "frazil/io/scan/folder_pruning.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/io/scan/files_dataset.h"
#include "frazil/plan/plan.h"

namespace frazil {
namespace {

// Each folder is a request, however little it holds. These many take four round trips.
constexpr size_t kMostListedFolders = 256;

std::vector<ScanFile> as_paths(std::span<const std::string> folders) {
  std::vector<ScanFile> paths;
  for (const std::string& folder : folders) paths.push_back({folder + "/"});
  return paths;
}

// The folders at one depth of the tree.
struct Level {
  bool descend(const FolderTree& tree, std::span<const std::string> keys) {
    if (depth == keys.size() || folders.size() > kMostListedFolders) return false;
    std::optional<std::vector<std::string>> below = tree.partitions_in(folders, keys[depth]);
    if (!below) return false;
    folders = std::move(*below);
    ++depth;
    return true;
  }

  std::vector<std::string> folders;
  size_t depth = 0;
};

struct FolderScan {
  std::shared_ptr<FolderTree> tree;
  size_t start;
  const ScanOptions& options;
  OpenScan open;
  std::vector<std::string> keys = {};  // From the root down.
  size_t outer_keys = 0;               // How many more lie above the root.
  Level level = {};
  std::vector<ScanFile> seen = {};  // The paths that the keys' types come from.
  OpenedScan first = {};
};

class UnlistedFolders final : public Dataset, public Narrowable {
 public:
  explicit UnlistedFolders(FolderScan scan) : scan_(std::move(scan)) {}

  const Schema& schema() const override { return scan_.first.dataset->schema(); }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return scan_.first.dataset->estimated_rows(); }
  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    FRAZIL_UNREACHABLE();
  }

  bool needs_pruned_columns() const override { return true; }

  std::shared_ptr<const Dataset> narrowed(const Scan& scan, size_t first_rows) const override {
    if (auto first = leading_rows(scan, first_rows)) return first;
    const std::optional<std::vector<std::string>> folders = passing_folders(scan);
    const auto dataset =
        scan_
            .open(folders ? scan_.tree->files_within(*folders) : scan_.tree->all_files(),
                  scan_.seen)
            .dataset;
    if (!(dataset->schema() == schema())) {
      fail<SchemaError>("the partitions of '{}' differ in their types; pass `hive_schema`",
                        scan_.tree->root());
    }
    return narrow(dataset, scan, first_rows);
  }

 private:
  static std::shared_ptr<const Dataset> narrow(const std::shared_ptr<const Dataset>& dataset,
                                               const Scan& scan, size_t first_rows) {
    auto narrower = dynamic_cast<const Narrowable&>(*dataset).narrowed(scan, first_rows);
    return narrower ? narrower : dataset;
  }

  // Null unless the listing's first page has all the rows that a slice takes.
  std::shared_ptr<const Dataset> leading_rows(const Scan& scan, size_t first_rows) const {
    // The root is looked at, since a table's log need not be on the first page.
    Level level = scan_.level;
    if (first_rows == SIZE_MAX || (level.depth == 0 && !level.descend(*scan_.tree, scan_.keys))) {
      return nullptr;
    }
    auto first = narrow(scan_.first.dataset, scan, first_rows);
    return dynamic_cast<const FileDataset&>(*first).least_rows() >= first_rows ? first : nullptr;
  }

  // None if the whole listing is about as quick.
  std::optional<std::vector<std::string>> passing_folders(const Scan& scan) const {
    const size_t wanted_depth = filtered_depth(scan);
    Level level = scan_.level;
    std::optional<std::vector<std::string>> fewest;
    double share = 1;
    while (wanted_depth > 0) {
      if (level.depth > 0 && !level.folders.empty()) {
        std::vector<std::string> passing;
        for (const uint32_t folder :
             passing_files(scan, schema(), level.folders.size(), keys_of(level))) {
          passing.push_back(level.folders[folder]);
        }
        share *= static_cast<double>(passing.size()) / static_cast<double>(level.folders.size());
        level.folders = std::move(passing);
        if (share <= 0.5 && level.folders.size() <= kMostListedFolders) fewest = level.folders;
      }
      if (level.depth >= wanted_depth || !level.descend(*scan_.tree, scan_.keys)) break;
    }
    return fewest;
  }

  // The depth of the last key that a filter reads.
  size_t filtered_depth(const Scan& scan) const {
    size_t depth = 0;
    for (const BoundPtr& filter : scan.filters) {
      for (const ColumnId id : columns_of(filter)) {
        const size_t column = std::ranges::find(scan.columns, id, &Scan::Read::id)->source;
        const auto key = std::ranges::find(scan_.keys, schema()[column].name);
        if (key != scan_.keys.end()) depth = std::max<size_t>(depth, key - scan_.keys.begin() + 1);
      }
    }
    return depth;
  }

  std::vector<std::pair<std::string, Column>> keys_of(const Level& level) const {
    std::vector<ScanFile> paths = as_paths(level.folders);
    paths.insert(paths.end(), scan_.seen.begin(), scan_.seen.end());
    std::vector<HiveColumn> columns = find_hive_columns(paths, scan_.start, true);
    columns.resize(scan_.outer_keys + level.depth);
    return hive_values(columns, level.folders.size(), scan_.options, scan_.first.stored);
  }

  FolderScan scan_;
};

bool is_settled(const HiveColumn& key, const FolderScan& scan) {
  const Schema& schema = scan.first.dataset->schema();
  const DataType& type = schema[schema.index_of(key.name)].type;
  const std::optional<size_t> stored = scan.first.stored.find(key.name);
  if (scan.options.hive_schema.find(key.name)) return true;
  if (stored && scan.first.stored[*stored].type == type) return true;
  for (size_t row = 0; row < key.text.size() && type == String; ++row) {
    if (key.text.is_valid(row) && !key.text.string_at(row).empty()) return true;
  }
  return false;
}

}  // namespace

std::shared_ptr<const Dataset> open_by_folders(std::shared_ptr<FolderTree> tree, size_t start,
                                               const ScanOptions& options, OpenScan open) {
  FolderScan scan{std::move(tree), start, options, std::move(open)};
  const auto open_all = [&] { return scan.open(scan.tree->all_files(), {}).dataset; };
  const std::string& root = scan.tree->root();
  const std::vector<ScanFile> files = scan.tree->first_files();
  if (files.empty()) return open_all();
  const std::vector<HiveColumn> keys = find_hive_columns(files, start, false);
  scan.outer_keys = find_hive_columns(as_paths({&root, 1}), start, false).size();
  // Each folder below the root must give a key of its own.
  const size_t depth = std::ranges::count(files[0].path.substr(root.size() + 1), '/');
  if (depth == 0 || keys.size() != scan.outer_keys + depth) return open_all();

  scan.first = scan.open(files, {});
  size_t unsettled_depth = 0;
  for (const HiveColumn& key : std::span(keys).subspan(scan.outer_keys)) {
    scan.keys.push_back(key.name);
    if (!is_settled(key, scan)) unsettled_depth = scan.keys.size();
  }
  scan.level.folders = {root};
  while (scan.level.depth < unsettled_depth) {
    if (!scan.level.descend(*scan.tree, scan.keys)) return open_all();
  }
  scan.seen = as_paths(scan.level.folders);
  for (const ScanFile& file : files) scan.seen.push_back({file.path});
  if (unsettled_depth > 0) scan.first = scan.open(scan.tree->first_files(), scan.seen);
  return std::make_shared<UnlistedFolders>(std::move(scan));
}

}  // namespace frazil
