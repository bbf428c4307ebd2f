#include "frazil/fs/object_store.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <span>

#include "frazil/base/check.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/table_formats.h"

namespace frazil {
namespace {

bool matches_glob(std::span<const std::string> patterns, std::span<const std::string> names) {
  if (patterns.empty() || names.empty()) return patterns.empty() && names.empty();
  const bool any_depth = patterns[0] == "**";
  if (any_depth && matches_glob(patterns.subspan(1), names)) return true;
  return matches_pattern(patterns[0], names[0]) &&
         matches_glob(patterns.subspan(any_depth ? 0 : 1), names.subspan(1));
}

}  // namespace

ScanFile ObjectStore::open(const std::string& url) const {
  const std::optional<FileInfo> object = stat(url);
  if (!object) throw IoError(fmt::format("cannot open '{}': there is no such object", url), ENOENT);
  return remote_file(url, open_object(url, object->size));
}

// As with local files, a name with brackets is first taken as it is spelled.
bool ObjectStore::may_be_object(const std::string& url, const SearchOptions& options) {
  return !url.ends_with('/') && url != url_root(url) &&
         !(options.glob && url.find('*') != std::string::npos);
}

std::string ObjectStore::searched_folder(const std::string& url, const SearchOptions& options) {
  const bool has_pattern = options.glob && has_wildcard(url);
  return url.substr(
      0, has_pattern ? url.rfind('/', url.find_first_of("*?[")) : url.find_last_not_of('/') + 1);
}

std::vector<ScanFile> ObjectStore::find(const std::string& url,
                                        const SearchOptions& options) const {
  if (const auto object = may_be_object(url, options) ? stat(url) : std::nullopt) {
    return {open_listed(url, *object, options)};
  }
  return files_among(list(searched_folder(url, options)), url, options);
}

std::vector<ScanFile> ObjectStore::files_among(const std::vector<FileInfo>& objects,
                                               const std::string& url,
                                               const SearchOptions& options) const {
  const bool has_pattern = options.glob && has_wildcard(url);
  const std::string folder = searched_folder(url, options);
  if (objects.empty() && !has_pattern) {
    throw IoError(fmt::format("cannot open '{}': there is no such object or folder", url), ENOENT);
  }
  const std::vector<std::string> patterns =
      has_pattern ? glob_patterns(url.substr(folder.size() + 1)) : std::vector<std::string>();
  std::vector<ScanFile> files;
  for (const FileInfo& object : objects) {
    const std::filesystem::path name = object.name;
    const bool is_wanted =
        has_pattern ? matches_glob(patterns, std::vector<std::string>(name.begin(), name.end()))
                    : !is_hidden(name);
    if (!is_wanted || object.size == 0) continue;
    files.push_back(open_listed(folder + "/" + object.name, object, options));
  }
  if (files.empty() && has_pattern && options.is_one_of_many) {
    check_empty_glob(url, !objects.empty());
  }
  refuse_objects_of_tables(folder, objects, files);
  return files;
}

// A table's log may lie above the listed folder. Each look there is a request, so only the one
// folder that would be the table's root is asked about.
void ObjectStore::refuse_objects_of_tables(const std::string& listed,
                                           const std::vector<FileInfo>& objects,
                                           const std::vector<ScanFile>& files) const {
  std::string root = listed;
  while (root.find('=', root.rfind('/')) != std::string::npos) root.resize(root.rfind('/'));
  if (root.ends_with("/data") && !root.ends_with("//data")) root.resize(root.rfind('/'));
  std::vector<std::string> urls;
  for (const ScanFile& file : files) urls.push_back(file.path);
  refuse_files_of_tables(urls, [&](const std::string& folder) {
    std::vector<std::string> names;
    if (!folder.starts_with(listed + "/")) {
      return folder.substr(0, folder.rfind('/')) == root ? names_in(folder) : names;
    }
    const std::string prefix = folder.substr(listed.size() + 1) + "/";
    for (auto next = std::ranges::lower_bound(objects, prefix, {}, &FileInfo::name);
         next != objects.end() && next->name.starts_with(prefix); ++next) {
      names.push_back(next->name.substr(prefix.size()));
    }
    return names;
  });
}

}  // namespace frazil
