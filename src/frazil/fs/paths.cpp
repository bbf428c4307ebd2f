#include "frazil/fs/paths.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>

#include "frazil/base/check.h"
#include "frazil/fs/local_output.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

namespace fs = std::filesystem;

// Many programs put "file://" before a path without escaping it, and the names of partitions hold
// escapes of their own. So a name that exists only as it is spelled keeps them.
std::string path_of_file_url(const std::string& escaped) {
  if (escaped.find('%') == std::string::npos) return escaped;
  fs::path path;
  std::error_code ignored;
  for (const fs::path& name : fs::path(escaped)) {
    const std::string decoded = percent_decode(name.native());
    const bool is_literal =
        decoded.find_first_of(std::string_view("/\0", 2), name == "/" ? 1 : 0) !=
            std::string::npos ||
        (fs::exists(path / name, ignored) && !fs::exists(path / decoded, ignored));
    path /= is_literal ? name.native() : decoded;
  }
  return path;
}

}  // namespace

std::string_view url_scheme(std::string_view path) {
  const size_t end = path.find("://");
  if (end == std::string_view::npos) return {};
  const std::string_view scheme = path.substr(0, end);
  for (size_t i = 0; i < end; ++i) {
    if (scheme.substr(i).starts_with("::")) {
      ++i;
    } else if (std::isalnum(static_cast<unsigned char>(scheme[i])) == 0) {
      return {};
    }
  }
  return scheme == "s3a" ? "s3" : scheme;
}

bool is_local_path(std::string_view path) {
  const std::string_view scheme = url_scheme(path);
  return scheme.empty() || scheme == "file";
}

std::string url_root(const std::string& path) {
  return is_local_path(path) ? "" : path.substr(0, path.find('/', path.find("//") + 2));
}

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

std::string canonical_path(const std::string& path) {
  const std::string resolved = resolve_path(path);
  if (!is_local_path(path)) return std::string(url_scheme(path)) + path.substr(path.find("://"));
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(resolved, ignored), ignored);
}

std::string canonical_folder(const std::string& path) {
  std::string folder = without_last_slash(resolve_path(path));
  if (!is_local_path(path)) return folder;
  std::error_code error;
  const fs::path absolute = fs::absolute(folder, error);
  if (!error) folder = without_last_slash(fs::weakly_canonical(absolute, error));
  if (!error && fs::exists(folder) && !fs::is_directory(folder)) {
    error = std::make_error_code(std::errc::not_a_directory);
  }
  check_write(error, path);
  return folder;
}

std::string without_last_slash(std::string path) {
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::string folder_part(const std::string& name) { return name.substr(0, name.rfind('/') + 1); }

bool is_hidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const std::string& name) {
    return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
  });
}

bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

std::vector<std::string> glob_patterns(const fs::path& glob) {
  std::vector<std::string> patterns(glob.begin(), glob.end());
  if (patterns.back() == "**") patterns.emplace_back("*");
  return patterns;
}

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0;
}

void check_empty_glob(const std::string& glob, bool has_folder) {
  if (has_folder && glob.find('*') != std::string::npos) return;
  throw IoError(fmt::format("cannot open '{}': no file has that name or matches it", glob), ENOENT);
}

}  // namespace frazil
