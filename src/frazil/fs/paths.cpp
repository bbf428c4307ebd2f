#include "frazil/fs/paths.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "frazil/base/check.h"
#include "frazil/fs/s3_file_system.h"
#include "frazil/fs/table_formats.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

bool has_wildcard(const std::string& text) {
  return text.find_first_of("*?[") != std::string::npos;
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

// The names in a folder, where an empty path is the working one.
std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
       !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error) {
    throw IoError(fmt::format("cannot list '{}': {}", folder.string(), error.message()),
                  error.value());
  }
  return names;
}

std::vector<std::string> names_if_any(const std::string& folder) {
  return fs::is_directory(status_of(folder)) && access(folder.c_str(), R_OK) == 0
             ? list_folder(folder)
             : std::vector<std::string>();
}

bool has_hidden_prefix(const fs::path& path, const ScanOptions& options) {
  return std::ranges::any_of(options.hidden_file_prefix, [&](const std::string& prefix) {
    return path.filename().native().starts_with(prefix);
  });
}

ino_t inode_of(const fs::path& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return status.st_ino;
}

// The files that a local folder or glob stands for.
class LocalSearch {
 public:
  explicit LocalSearch(const ScanOptions& options) : options_(options) {}

  // A writer may swap the folder meanwhile, and its old names must not be taken for the new.
  void add_folder(const fs::path& folder) {
    const size_t before = files_.size();
    for (ino_t inode = inode_of(folder);; files_.resize(before)) {
      try {
        add_entries(folder);
        if (inode == inode_of(folder)) return;
      } catch (const IoError&) {
        if (inode == inode_of(folder)) throw;
      }
      inode = inode_of(folder);
    }
  }

  void add_matches(const fs::path& found, std::span<const std::string> rest) {
    if (rest.empty()) {
      if (!is_missing(found)) add_file(found);
      return;
    }
    if (!found.empty() && !leads_to_folder(found)) return;
    const std::string& pattern = rest.front();
    if (!has_wildcard(pattern)) {
      add_matches(found / pattern, rest.subspan(1));
      return;
    }
    if (pattern == "**") add_matches(found, rest.subspan(1));
    for (const std::string& name : list_folder(found)) {
      if (fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
      if (pattern != "**") {
        add_matches(found / name, rest.subspan(1));
      } else if (leads_to_folder(found / name) && can_descend(found / name)) {
        add_matches(found / name, rest);
      }
    }
  }

  std::vector<ScanFile> finish() {
    std::ranges::sort(files_, {}, &ScanFile::path);
    files_.erase(std::ranges::unique(files_, {}, &ScanFile::path).begin(), files_.end());
    std::vector<std::string> paths;
    std::error_code ignored;
    const fs::path here = fs::current_path(ignored);
    for (const ScanFile& file : files_) paths.push_back((here / file.path).lexically_normal());
    refuse_files_of_tables(paths, names_if_any);
    return std::move(files_);
  }

 private:
  static bool is_missing(const fs::path& path) {
    std::error_code ignored;
    return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
  }

  // A link that leads nowhere may be a folder that is not mounted, unless it is named like a file.
  static bool leads_to_folder(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    const bool is_like_file =
        path.has_extension() && path.filename().native().find('=') == std::string::npos;
    if (error && !is_like_file && !is_missing(path)) {
      throw IoError(fmt::format("cannot open '{}': {}", path.string(), error.message()),
                    error.value());
    }
    return fs::is_directory(status);
  }

  void add_entries(const fs::path& folder) {
    for (const std::string& name : list_folder(folder)) {
      if (is_hidden(name)) continue;
      can_descend(folder / name) ? add_folder(folder / name) : add_file(folder / name);
    }
  }

  void add_file(const fs::path& path) {
    if (has_hidden_prefix(path, options_)) return;
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) fail_system_call(fmt::format("open '{}'", path.string()));
    if (S_ISREG(status.st_mode) && status.st_size > 0) files_.push_back(local_file(path));
  }

  const ScanOptions& options_;
  std::vector<ScanFile> files_;
};

// Among other sources, a glob may find nothing in its folder. But one whose folder is missing, or
// that could be a file's name such as "sales[1].csv", is a source that is missing.
void check_empty_glob(const std::string& glob, bool has_folder) {
  if (has_folder && glob.find('*') != std::string::npos) return;
  throw IoError(fmt::format("cannot open '{}': no file has that name or matches it", glob), ENOENT);
}

std::vector<std::string> glob_patterns(const fs::path& path) {
  std::vector<std::string> patterns(path.begin(), path.end());
  if (patterns.back() == "**") patterns.emplace_back("*");
  return patterns;
}

std::vector<ScanFile> find_local_files(const fs::path& path, const ScanOptions& options,
                                       bool is_in_list) {
  std::error_code ignored;
  LocalSearch search(options);
  if (fs::is_directory(status_of(path))) {
    search.add_folder(path);
    return search.finish();
  }
  if (!options.glob || !has_wildcard(path) || fs::exists(fs::symlink_status(path, ignored))) {
    return has_hidden_prefix(path, options) ? std::vector<ScanFile>()
                                            : std::vector{local_file(path)};
  }
  search.add_matches({}, glob_patterns(path));
  std::vector<ScanFile> files = search.finish();
  if (files.empty() && is_in_list) {
    const fs::path folder =
        fs::path(path.native().substr(0, path.native().find_first_of("*?["))).parent_path();
    check_empty_glob(path, folder.empty() || fs::is_directory(status_of(folder)));
  }
  return files;
}

bool matches(std::span<const std::string> patterns, std::span<const std::string> names) {
  if (patterns.empty() || names.empty()) return patterns.empty() && names.empty();
  const bool any_depth = patterns[0] == "**";
  if (any_depth && matches(patterns.subspan(1), names)) return true;
  return fnmatch(patterns[0].c_str(), names[0].c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0 &&
         matches(patterns.subspan(any_depth ? 0 : 1), names.subspan(1));
}

// Only a few folders above the listed one are asked for, since each is a request.
void refuse_objects_of_tables(const S3Bucket& bucket, const std::string& listed,
                              const std::vector<S3Bucket::Object>& objects,
                              const std::vector<ScanFile>& files) {
  std::string root = listed;
  while (root.find('=', root.rfind('/')) != std::string::npos) root.resize(root.rfind('/'));
  if (root.ends_with("/data") && !root.ends_with("//data")) root.resize(root.rfind('/'));
  std::vector<std::string> urls;
  for (const ScanFile& file : files) urls.push_back(file.path);
  refuse_files_of_tables(urls, [&](const std::string& folder) {
    std::vector<std::string> names;
    if (!folder.starts_with(listed + "/")) {
      return folder.substr(0, folder.rfind('/')) == root ? bucket.names_in(folder) : names;
    }
    for (auto next = std::ranges::lower_bound(objects, folder + "/", {}, &S3Bucket::Object::url);
         next != objects.end() && next->url.starts_with(folder + "/"); ++next) {
      names.push_back(next->url.substr(folder.size() + 1));
    }
    return names;
  });
}

std::vector<ScanFile> find_objects(const S3Bucket& bucket, const std::string& url, bool glob,
                                   bool is_in_list) {
  const bool has_pattern = glob && has_wildcard(url);
  // As with local files, a name with brackets is first taken as it is spelled.
  const bool may_be_object = !url.ends_with('/') && !(glob && url.find('*') != std::string::npos);
  if (const auto object = may_be_object ? bucket.find(url) : std::nullopt) {
    return {bucket.file(*object)};
  }
  const std::string folder = url.substr(
      0, has_pattern ? url.rfind('/', url.find_first_of("*?[")) : url.find_last_not_of('/') + 1);
  const std::vector<S3Bucket::Object> objects = bucket.list(folder);
  if (objects.empty() && !has_pattern) {
    throw IoError(fmt::format("cannot open '{}': there is no such object or folder", url), ENOENT);
  }
  std::vector<ScanFile> files;
  for (const S3Bucket::Object& object : objects) {
    const fs::path name = object.url.substr(folder.size() + 1);
    const bool is_wanted = has_pattern ? matches(glob_patterns(url.substr(folder.size() + 1)),
                                                 std::vector<std::string>(name.begin(), name.end()))
                                       : !is_hidden(name);
    if (is_wanted && object.size > 0) files.push_back(bucket.file(object));
  }
  if (files.empty() && has_pattern && is_in_list) check_empty_glob(url, !objects.empty());
  refuse_objects_of_tables(bucket, folder, objects, files);
  return files;
}

// Many programs put "file://" before a path without escaping it, and the names of partitions hold
// escapes of their own. So a name that exists only as it is spelled keeps them.
std::string path_of_file_url(const std::string& escaped) {
  if (escaped.find('%') == std::string::npos) return escaped;
  fs::path path;
  for (const fs::path& name : fs::path(escaped)) {
    const std::string decoded = percent_decode(name.native());
    const bool is_literal =
        decoded.find_first_of(std::string_view("/\0", 2), name == "/" ? 1 : 0) !=
            std::string::npos ||
        (fs::exists(status_of(path / name)) && !fs::exists(status_of(path / decoded)));
    path /= is_literal ? name.native() : decoded;
  }
  return path;
}

}  // namespace

std::string resolve_path(const std::string& path) {
  if (path.find('\0') != std::string::npos) fail<ArgumentError>("a path cannot hold a zero byte");
  for (const std::string_view scheme : {"file://localhost/", "file:///", "file:/"}) {
    if (path.starts_with(scheme) && path[scheme.size()] != '/')
      return path_of_file_url(path.substr(scheme.size() - 1));
  }
  if (constexpr std::string_view kScheme = "file://"; path.starts_with(kScheme)) {
    return path_of_file_url(path.substr(kScheme.size()));
  }
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): we never set it
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options) {
  std::vector<ScanFile> files;
  std::map<std::string, S3Bucket> buckets;
  const auto add = [&](std::vector<ScanFile> found) {
    std::ranges::move(found, std::back_inserter(files));
  };
  for (const auto& [path, bytes, list] : inputs) {
    if (list) {
      for (RemoteFile& file : list()) {
        files.push_back(remote_file(std::move(file.path), file.size, std::move(file.read)));
      }
    } else if (bytes) {
      files.push_back(memory_file(path, bytes));
    } else if (is_s3_url(path)) {
      const std::string name = path.substr(0, path.find('/', path.find("//") + 2));
      const auto bucket = buckets.try_emplace(name, path, options.storage_options).first;
      add(find_objects(bucket->second, path, options.glob, inputs.size() > 1));
    } else {
      add(find_local_files(resolve_path(path), options, inputs.size() > 1));
    }
  }
  std::erase_if(files, [&](const ScanFile& file) { return has_hidden_prefix(file.path, options); });
  for (size_t i = 0; i < files.size(); ++i) files[i].number = i;
  return files;
}

bool is_hidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const std::string& name) {
    return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
  });
}

bool can_descend(const fs::path& path) {
  if (!fs::is_directory(status_of(path))) return false;
  std::error_code ignored;
  if (!fs::is_symlink(path, ignored)) return true;
  for (fs::path above = fs::absolute(path, ignored); above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(above, path, ignored)) return false;
  }
  return true;
}

void read_in_parts(const InputFile& file, const std::function<void(std::string_view)>& take) {
  constexpr size_t kPartBytes = size_t{4} << 20;
  for (size_t done = 0; done < file.size(); done += kPartBytes) {
    const Buffer part = file.read(done, std::min(kPartBytes, file.size() - done));
    take({part.as<char>(), part.size()});
  }
}

std::string describe_inputs(std::span<const Input> inputs) {
  if (inputs.size() <= 1) return fmt::format("[{}]", inputs.empty() ? "" : inputs[0].path);
  return fmt::format("[{}, ... {} other sources]", inputs[0].path, inputs.size() - 1);
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    const bool is_plain = (byte >= '0' && byte <= '9') || (byte >= 'A' && byte <= 'Z') ||
                          (byte >= 'a' && byte <= 'z') || std::string_view("-._~").find(byte) < 4;
    encoded += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<uint8_t>(byte));
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (const char* next = text.begin(); next != text.end(); ++next) {
    uint8_t byte = 0;
    const bool is_escape = *next == '%' && text.end() - next > 2 &&
                           std::from_chars(next + 1, next + 3, byte, 16).ptr == next + 3;
    decoded += is_escape ? static_cast<char>(byte) : *next;
    if (is_escape) next += 2;
  }
  return decoded;
}

}  // namespace frazil
