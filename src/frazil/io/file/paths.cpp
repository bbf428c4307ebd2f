#include "frazil/io/file/paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "frazil/base/check.h"
#include "frazil/io/file/s3.h"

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

void add_if_it_has_data(const fs::path& path, std::vector<std::string>& files) {
  std::error_code error;
  if (fs::file_size(path, error) > 0 && !error) files.push_back(path);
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

// Following a link to a folder that holds it would list the same files again and again.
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

void add_folder(const fs::path& folder, std::vector<std::string>& files) {
  for (const std::string& name : list_folder(folder)) {
    if (is_hidden(name)) continue;
    if (can_descend(folder / name)) {
      add_folder(folder / name, files);
    } else {
      add_if_it_has_data(folder / name, files);
    }
  }
}

void add_matches(const fs::path& found, std::span<const std::string> rest,
                 std::vector<std::string>& files) {
  if (rest.empty()) {
    add_if_it_has_data(found, files);
    return;
  }
  if (!found.empty() && !fs::is_directory(status_of(found))) return;
  const std::string& pattern = rest.front();
  if (!has_wildcard(pattern)) {
    add_matches(found / pattern, rest.subspan(1), files);
    return;
  }
  if (pattern == "**") add_matches(found, rest.subspan(1), files);
  for (const std::string& name : list_folder(found)) {
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
    if (pattern != "**") {
      add_matches(found / name, rest.subspan(1), files);
    } else if (can_descend(found / name)) {
      add_matches(found / name, rest, files);
    }
  }
}

std::vector<std::string> glob_patterns(const fs::path& path) {
  std::vector<std::string> patterns(path.begin(), path.end());
  if (patterns.back() == "**") patterns.emplace_back("*");
  return patterns;
}

void add_local_files(const fs::path& path, bool glob, std::vector<ScanFile>& files) {
  const fs::file_status status = status_of(path);
  std::vector<std::string> found;
  if (fs::is_directory(status)) {
    add_folder(path, found);
  } else if (glob && !fs::exists(status) && has_wildcard(path)) {
    add_matches({}, glob_patterns(path), found);
  } else {
    found.push_back(path);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  for (const std::string& name : found) files.push_back(local_file(name));
}

bool matches(std::span<const std::string> patterns, std::span<const std::string> names) {
  if (patterns.empty() || names.empty()) return patterns.empty() && names.empty();
  const bool any_depth = patterns[0] == "**";
  if (any_depth && matches(patterns.subspan(1), names)) return true;
  return fnmatch(patterns[0].c_str(), names[0].c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0 &&
         matches(patterns.subspan(any_depth ? 0 : 1), names.subspan(1));
}

void add_objects(const S3Bucket& bucket, const std::string& url, bool glob,
                 std::vector<ScanFile>& files) {
  const bool is_glob = glob && has_wildcard(url);
  if (const auto object = is_glob || url.ends_with('/') ? std::nullopt : bucket.find(url)) {
    files.push_back(bucket.file(*object));
    return;
  }
  const std::string folder = url.substr(
      0, is_glob ? url.rfind('/', url.find_first_of("*?[")) : url.find_last_not_of('/') + 1);
  const std::vector<S3Bucket::Object> objects = bucket.list(folder);
  if (objects.empty() && !is_glob) {
    throw IoError(fmt::format("cannot open '{}': there is no such object or folder", url), ENOENT);
  }
  for (const S3Bucket::Object& object : objects) {
    const fs::path name = object.url.substr(folder.size() + 1);
    const bool is_wanted = is_glob ? matches(glob_patterns(url.substr(folder.size() + 1)),
                                             std::vector<std::string>(name.begin(), name.end()))
                                   : !is_hidden(name);
    if (is_wanted && object.size > 0) files.push_back(bucket.file(object));
  }
}

}  // namespace

std::string resolve_path(const std::string& path) {
  if (path.find('\0') != std::string::npos) fail<ArgumentError>("a path cannot hold a zero byte");
  for (const std::string_view scheme : {"file://localhost/", "file:///", "file:/"}) {
    if (path.starts_with(scheme) && path[scheme.size()] != '/')
      return path.substr(scheme.size() - 1);
  }
  if (constexpr std::string_view kScheme = "file://"; path.starts_with(kScheme)) {
    return path.substr(kScheme.size());
  }
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe): we never set it
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options) {
  std::vector<ScanFile> files;
  std::map<std::string, S3Bucket> buckets;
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
      add_objects(bucket->second, path, options.glob, files);
    } else {
      add_local_files(resolve_path(path), options.glob, files);
    }
  }
  for (const std::string& prefix : options.hidden_file_prefix) {
    std::erase_if(files, [&](const ScanFile& file) {
      return fs::path(file.path).filename().string().starts_with(prefix);
    });
  }
  for (size_t i = 0; i < files.size(); ++i) files[i].number = i;
  return files;
}

bool is_hidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const std::string& name) {
    return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
  });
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
