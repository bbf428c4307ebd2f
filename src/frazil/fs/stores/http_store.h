// The file system of one bucket, in any of the stores that frazil reaches by itself.
#pragma once

#include "frazil/fs/object_store.h"
#include "frazil/fs/stores/bucket.h"
#include "frazil/fs/stores/http_object.h"

namespace frazil {

// What a URL has between "://" and the next slash.
std::string bucket_of(const std::string& url);

// A folder's entries, a page at a time. Names are relative to it. Not thread-safe.
class Listing {
 public:
  // It asks for the first page at once. A shallow listing has `folders`, and only the objects
  // beside those.
  Listing(std::shared_ptr<const Bucket> bucket, std::string folder, bool is_shallow);

  bool is_complete() const { return is_complete_; }
  void read_page();
  void read_rest();

  std::vector<FileInfo> objects;     // Sorted.
  std::vector<std::string> folders;  // Sorted, and without last slashes.

 private:
  std::shared_ptr<const Bucket> bucket_;
  std::string folder_;
  std::string prefix_;
  bool is_shallow_;
  bool is_complete_ = false;
  std::string next_page_;
  std::optional<http::Call> call_;
};

class HttpStore final : public ObjectStore {
 public:
  explicit HttpStore(std::shared_ptr<const Bucket> bucket) : bucket_(std::move(bucket)) {}

  ScanFile open(const std::string& url) const override;
  ScanFile open_sized(const std::string& url, size_t size,
                      const SearchOptions& options) const override;
  std::vector<ScanFile> find(const std::string& url, const SearchOptions& options) const override;
  Finding start_finding(const std::string& url, const SearchOptions& options) const override;
  std::optional<FileInfo> stat(const std::string& url) const override;
  std::vector<FileInfo> list(const std::string& folder) const override;
  std::unique_ptr<OutputFile> create(const std::string& url, bool make_folders) const override;
  void remove(const std::string& url) const override { remove_all({&url, 1}); }
  void remove_all(std::span<const std::string> urls) const override;

  // What find() is made of, for a caller that may not want a folder's whole listing.
  struct Search {
    // None unless the URL names an object. Otherwise `listing` is set, perhaps without a page yet.
    std::optional<ScanFile> object();

    std::function<std::shared_ptr<Listing>()> start_listing;
    std::optional<Probe> probe = {};
    std::shared_ptr<Listing> listing = {};
  };
  std::shared_ptr<Search> start_search(const std::string& url, const SearchOptions& options) const;
  using ObjectStore::files_among;
  // The whole listings of these folders, which are made side by side.
  std::vector<Listing> list_each(std::span<const std::string> folders, bool is_shallow) const;

 private:
  std::shared_ptr<const InputFile> open_object(const std::string& url, size_t size) const override;
  ScanFile open_listed(const std::string& url, const FileInfo& object,
                       const SearchOptions& options) const override;
  std::vector<std::string> names_in(const std::string& folder) const override;
  ObjectPlace place_of(const std::string& url) const;

  std::shared_ptr<const Bucket> bucket_;
};

}  // namespace frazil
