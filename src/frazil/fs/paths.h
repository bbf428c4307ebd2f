// The spelling of paths, URLs and globs. Nothing here connects to a remote file system.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

// What a URL has before "://", such as "https" or fsspec's "zip::s3", with "s3" for its alias
// "s3a". Empty if `path` is no URL.
std::string_view url_scheme(std::string_view path);
// Whether it is a plain path or a file:// URL.
FRAZIL_EXPORT bool is_local_path(std::string_view path);
// "s3://bucket" for a URL in that bucket; empty for a local path. Paths with equal roots and equal
// options can share a FileSystem.
std::string url_root(const std::string& path);

// Replaces a leading "~/" with the home folder, and a file:// URL with its path, unescaped. Throws
// ArgumentError for a path with a zero byte.
FRAZIL_EXPORT std::string resolve_path(const std::string& path);

// One spelling for all names of a place, for comparing them. A local path becomes absolute and has
// its links resolved, as far as that is possible.
std::string canonical_path(const std::string& path);
// A folder to write to, without a last slash: a URL as it is, or a canonical local path. Throws
// IoError if a local one cannot be resolved, or is a file.
std::string canonical_folder(const std::string& path);

std::string without_last_slash(std::string path);
// "a/b/" for "a/b/c", and "" for "c".
std::string folder_part(const std::string& name);

// Whether a path within a folder has a part that writers use for markers and unfinished output: one
// that starts with "." or "_", and is not a partition's `name=value`.
bool is_hidden(const std::filesystem::path& relative);

bool has_wildcard(std::string_view text);
// A pattern for each level of a glob. A last "**" is followed by "*", so that it matches files.
std::vector<std::string> glob_patterns(const std::filesystem::path& glob);
bool matches_pattern(const std::string& pattern, const std::string& name);
// For a glob that matched nothing and is one of many paths. That is an error if its folder is
// missing, or if it could be a file's name such as "sales[1].csv".
void check_empty_glob(const std::string& glob, bool has_folder);

}  // namespace frazil
