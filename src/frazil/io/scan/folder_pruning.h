// Lists only those hive folders of a large remote dataset that pass a query's filters.
//
// The schema is needed before the filters are known, and must be what a whole listing would give.
// The listing's first page names the keys. A key's type is settled if it is given, stored in the
// files or text already. For any other, all of its folders' names are listed.
#pragma once

#include "frazil/fs/stores/folder_tree.h"
#include "frazil/io/scan/hive.h"
#include "frazil/plan/source.h"

namespace frazil {

struct OpenedScan {
  std::shared_ptr<const Dataset> dataset;
  Schema stored;  // Without what only the paths give.
};

// Opens a scan of `files`, whose keys get types that also suit the paths of `others`.
using OpenScan =
    std::function<OpenedScan(std::vector<ScanFile> files, std::span<const ScanFile> others)>;

// Hive keys are spelled from byte `start` of each path on. `options` outlive the result.
std::shared_ptr<const Dataset> open_by_folders(std::shared_ptr<FolderTree> tree, size_t start,
                                               const ScanOptions& options, OpenScan open);

}  // namespace frazil
