#include "frazil/fs/file_system.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/local_file_system.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/s3_file_system.h"
#include "frazil/fs/staging.h"

namespace frazil {
namespace {

struct RemoteScheme {
  std::string_view name;
  void (*check_url)(const std::string& url);
  std::shared_ptr<const FileSystem> (*connect)(const std::string& url, const StorageOptions&);
};

constexpr std::array kRemoteSchemes = {RemoteScheme{"s3", check_s3_url, s3_file_system}};

const RemoteScheme* scheme_of(const std::string& url) {
  const auto* found = std::ranges::find(kRemoteSchemes, url_scheme(url), &RemoteScheme::name);
  return found == kRemoteSchemes.end() ? nullptr : found;
}

}  // namespace

bool FileInfo::is_data() const { return size > 0 && !is_hidden(name); }

bool SearchOptions::hides(const std::string& path) const {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  return std::ranges::any_of(hidden_prefixes,
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

std::string FileSystem::current_version(const std::string& path) const {
  const std::optional<FileInfo> file = stat(path);
  return file ? file->version : "";
}

std::unique_ptr<Staging> FileSystem::stage(const std::string& folder) const {
  return std::make_unique<Staging>(*this, folder, settings().spill_directory);
}

bool needs_host(const std::string& path) {
  return !is_local_path(path) && scheme_of(path) == nullptr;
}

void check_path_is_supported(const std::string& path) {
  if (needs_host(path)) {
    fail<NotImplementedError>("{}:// URLs are not supported here; s3:// and file:// are",
                              url_scheme(path));
  }
  if (const RemoteScheme* scheme = scheme_of(path)) scheme->check_url(path);
}

std::shared_ptr<const FileSystem> file_system_for(const std::string& path,
                                                  const StorageOptions& options,
                                                  std::shared_ptr<const FileSystem> host) {
  if (host) return host;
  check_path_is_supported(path);
  const RemoteScheme* scheme = scheme_of(path);
  return scheme != nullptr ? scheme->connect(path, options) : local_file_system();
}

}  // namespace frazil
