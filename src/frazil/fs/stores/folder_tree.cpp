#include "frazil/fs/stores/folder_tree.h"

#include <algorithm>

#include "frazil/fs/paths.h"
#include "frazil/fs/table_formats.h"
#include "frazil/text/byte_coding.h"

namespace frazil {

FolderTree::FolderTree(std::shared_ptr<const HttpStore> store, std::string url,
                       SearchOptions options, std::shared_ptr<Listing> listing)
    : store_(std::move(store)),
      url_(std::move(url)),
      options_(std::move(options)),
      root_(ObjectStore::searched_folder(url_, options_)),
      listing_(std::move(listing)),
      first_page_(listing_->objects) {}

std::vector<ScanFile> FolderTree::first_files() const {
  return store_->files_among(first_page_, url_, options_);
}

std::vector<ScanFile> FolderTree::all_files() {
  listing_->read_rest();
  return store_->files_among(listing_->objects, url_, options_);
}

std::vector<ScanFile> FolderTree::files_within(std::span<const std::string> folders) const {
  std::vector<FileInfo> objects = first_page_;
  std::vector<Listing> listings = store_->list_each(folders, /*is_shallow=*/false);
  for (size_t i = 0; i < folders.size(); ++i) {
    for (FileInfo& object : listings[i].objects) {
      object.name = folders[i].substr(root_.size() + 1) + "/" + object.name;
      objects.push_back(std::move(object));
    }
  }
  std::ranges::stable_sort(objects, {}, &FileInfo::name);
  objects.erase(std::ranges::unique(objects, {}, &FileInfo::name).begin(), objects.end());
  return store_->files_among(objects, url_, options_);
}

std::optional<std::vector<std::string>> FolderTree::partitions_in(
    std::span<const std::string> folders, const std::string& key) const {
  // A glob also finds the names that start with "_".
  const bool is_glob = root_ != without_last_slash(url_);
  const std::string pattern = url_.substr(url_.rfind('/') + 1);
  std::vector<std::string> partitions;
  const std::vector<Listing> listings = store_->list_each(folders, /*is_shallow=*/true);
  for (size_t i = 0; i < folders.size(); ++i) {
    for (const FileInfo& object : listings[i].objects) {
      if (is_glob ? object.size > 0 && matches_pattern(pattern, object.name) : object.is_data()) {
        return std::nullopt;
      }
    }
    for (const std::string& name : listings[i].folders) {
      if (table_format_of_entry(name + "/")) return std::nullopt;
      if (is_glob ? name.starts_with('.') : is_hidden(name)) continue;
      const size_t mark = name.find('=');
      if (mark == std::string::npos || percent_decode(name.substr(0, mark)) != key) {
        return std::nullopt;
      }
      partitions.push_back(folders[i] + "/" + name);
    }
  }
  return partitions;
}

}  // namespace frazil
