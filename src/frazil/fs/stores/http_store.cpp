#include "frazil/fs/stores/http_store.h"

#include <algorithm>
#include <cerrno>
#include <deque>

#include "frazil/base/check.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/stores/upload.h"

namespace frazil {
namespace {

constexpr size_t kCallsAtOnce = 64;

std::string key_in_bucket(const std::string& url) {
  return url.substr(std::min(url_root(url).size() + 1, url.size()));
}

}  // namespace

std::string bucket_of(const std::string& url) {
  std::string bucket = url_root(url).substr(url.find("://") + 3);
  if (bucket.empty()) fail<ArgumentError>("the URL '{}' names no bucket", url);
  return bucket;
}

Listing::Listing(std::shared_ptr<const Bucket> bucket, std::string folder, bool is_shallow)
    : bucket_(std::move(bucket)),
      folder_(std::move(folder)),
      prefix_(key_in_bucket(folder_ + "/")),
      is_shallow_(is_shallow),
      call_(std::in_place, bucket_, bucket_->listing(prefix_, is_shallow_, "")) {}

void Listing::read_page() {
  if (!call_) call_.emplace(bucket_, bucket_->listing(prefix_, is_shallow_, next_page_));
  std::optional<ListingPage> page = ListingPage();
  if (call_->wait().status != 404 || !next_page_.empty()) {
    page = bucket_->parse_listing(http::parse_xml(call_->succeed("list", folder_).text));
  }
  call_.reset();
  if (!page || (!page->next.empty() && page->next == next_page_)) {
    throw IoError(fmt::format("cannot list '{}': the server's answer is no listing", folder_));
  }
  for (FileInfo& object : page->objects) {
    // Some tools mark a folder by an object of its name.
    if (object.name.ends_with('/') || !object.name.starts_with(prefix_)) continue;
    object.name.erase(0, prefix_.size());
    objects.push_back(std::move(object));
  }
  for (const std::string& folder : page->folders) {
    if (!folder.starts_with(prefix_) || folder == prefix_) continue;
    folders.push_back(folder.substr(prefix_.size(), folder.size() - prefix_.size() - 1));
  }
  is_complete_ = page->next.empty();
  if (is_complete_ || next_page_.empty()) {
    std::ranges::sort(objects, {}, &FileInfo::name);
    std::ranges::sort(folders, {}, [](const std::string& name) { return name + "/"; });
  }
  next_page_ = std::move(page->next);
}

void Listing::read_rest() {
  while (!is_complete_) read_page();
}

ObjectPlace HttpStore::place_of(const std::string& url) const {
  std::string key = key_in_bucket(url);
  // A request without a key would act on the bucket itself.
  if (key.empty()) throw IoError(fmt::format("'{}' is a bucket, and no object", url), EISDIR);
  return {bucket_, url, std::move(key)};
}

ScanFile HttpStore::open(const std::string& url) const {
  Probe probe(place_of(url), {.first_read = FirstRead::Start});
  std::optional<ScanFile> file = probe.finish();
  if (!file) throw IoError(fmt::format("cannot open '{}': there is no such object", url), ENOENT);
  return std::move(*file);
}

ScanFile HttpStore::open_sized(const std::string& url, size_t size,
                               const SearchOptions& options) const {
  return listed_object(place_of(url), size, "", options);
}

std::shared_ptr<const InputFile> HttpStore::open_object(const std::string& url, size_t size) const {
  return open_sized(url, size, {}).open();
}

ScanFile HttpStore::open_listed(const std::string& url, const FileInfo& object,
                                const SearchOptions& options) const {
  return listed_object(place_of(url), object.size, object.version, options);
}

std::optional<ScanFile> HttpStore::Search::object() {
  std::optional<ScanFile> file = probe ? probe->finish() : std::nullopt;
  probe.reset();
  if (!file && !listing) listing = start_listing();
  return file;
}

std::shared_ptr<HttpStore::Search> HttpStore::start_search(const std::string& url,
                                                           const SearchOptions& options) const {
  auto search = std::make_shared<Search>();
  search->start_listing = [bucket = bucket_, folder = searched_folder(url, options)] {
    return std::make_shared<Listing>(bucket, folder, false);
  };
  if (may_be_object(url, options)) {
    search->probe.emplace(place_of(url), options);
  } else {
    search->listing = search->start_listing();
  }
  return search;
}

FileSystem::Finding HttpStore::start_finding(const std::string& url,
                                             const SearchOptions& options) const {
  return [this, url, options, search = start_search(url, options)] {
    if (std::optional<ScanFile> file = search->object()) return std::vector{std::move(*file)};
    search->listing->read_rest();
    return files_among(search->listing->objects, url, options);
  };
}

std::vector<ScanFile> HttpStore::find(const std::string& url, const SearchOptions& options) const {
  return start_finding(url, options)();
}

std::optional<FileInfo> HttpStore::stat(const std::string& url) const {
  return key_in_bucket(url).empty() ? std::nullopt : stat_object(place_of(url));
}

std::vector<FileInfo> HttpStore::list(const std::string& folder) const {
  return std::move(list_each({&folder, 1}, false)[0].objects);
}

std::vector<Listing> HttpStore::list_each(std::span<const std::string> folders,
                                          bool is_shallow) const {
  std::vector<Listing> listings;
  listings.reserve(folders.size());
  for (size_t next = 0; next < folders.size(); ++next) {
    while (listings.size() < std::min(next + kCallsAtOnce, folders.size())) {
      listings.emplace_back(bucket_, folders[listings.size()], is_shallow);
    }
    listings[next].read_rest();
  }
  return listings;
}

std::vector<std::string> HttpStore::names_in(const std::string& folder) const {
  Listing listing(bucket_, folder, true);
  try {
    listing.read_page();
  } catch (const IoError& error) {
    if (error.code() != EACCES) throw;
  }
  for (FileInfo& object : listing.objects) listing.folders.push_back(std::move(object.name));
  return std::move(listing.folders);
}

std::unique_ptr<OutputFile> HttpStore::create(const std::string& url, bool /*make_folders*/) const {
  return start_upload(bucket_, url, place_of(url).key);
}

void HttpStore::remove_all(std::span<const std::string> urls) const {
  std::deque<http::Call> calls;
  for (size_t next = 0; next < urls.size(); ++next, calls.pop_front()) {
    while (calls.size() < std::min(kCallsAtOnce, urls.size() - next)) {
      calls.emplace_back(bucket_, http::Operation{.key = place_of(urls[next + calls.size()]).key,
                                                  .request = {.method = "DELETE"}});
    }
    // An earlier attempt may have deleted it.
    if (calls.front().wait().status != 404) calls.front().succeed("delete", urls[next]);
  }
}

}  // namespace frazil
