// A store's folder whose listing takes several requests, one after another. A scan may list only
// some of its partitions instead. Not thread-safe.
#pragma once

#include "frazil/fs/stores/http_store.h"

namespace frazil {

class FolderTree {
 public:
  // `listing` is that of the folder that `url` searches, with its first page read.
  FolderTree(std::shared_ptr<const HttpStore> store, std::string url, SearchOptions options,
             std::shared_ptr<Listing> listing);

  const std::string& root() const { return root_; }
  // These give what FileSystem::find would, or a part of that in the same order.
  std::vector<ScanFile> first_files() const;
  std::vector<ScanFile> all_files();
  // The first files, and those within these folders.
  std::vector<ScanFile> files_within(std::span<const std::string> folders) const;

  // The URLs of all folders one level below these, which are all named `key=...`. None if any of
  // these holds files of the scan, a table's log or another folder.
  std::optional<std::vector<std::string>> partitions_in(std::span<const std::string> folders,
                                                        const std::string& key) const;

 private:
  std::shared_ptr<const HttpStore> store_;
  std::string url_;
  SearchOptions options_;
  std::string root_;
  std::shared_ptr<Listing> listing_;
  std::vector<FileInfo> first_page_;
};

}  // namespace frazil
