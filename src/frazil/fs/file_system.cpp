#include "frazil/fs/file_system.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/fs/attachments.h"
#include "frazil/fs/local_file_system.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/staging.h"
#include "frazil/fs/stores/store_options.h"
#include "frazil/fs/stores/stores.h"

namespace frazil {
namespace {

struct RemoteScheme {
  std::string_view name;  // As url_scheme() gives it.
  Store store;
};

constexpr std::array<RemoteScheme, 9> kRemoteSchemes = {{{"s3", Store::S3},
                                                         {"gs", Store::Google},
                                                         {"gcs", Store::Google},
                                                         {"az", Store::Azure},
                                                         {"azure", Store::Azure},
                                                         {"abfs", Store::Azure},
                                                         {"abfss", Store::Azure},
                                                         {"http", Store::Web},
                                                         {"https", Store::Web}}};

std::optional<Store> store_of(const std::string& url) {
  const auto* found = std::ranges::find(kRemoteSchemes, url_scheme(url), &RemoteScheme::name);
  return found == kRemoteSchemes.end() ? std::nullopt : std::optional(found->store);
}

// Errors and plans show a URL as it is, so only a host that hides the secrets may take such a one.
bool may_hold_secret(const std::string& url, Store store) {
  const std::string_view rest = std::string_view(url).substr(url.find("://") + 3);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  switch (store) {
    case Store::Web: return rest.find_first_of("?#@") != std::string_view::npos;
    case Store::Azure:
      return authority.find(':') != std::string_view::npos ||
             rest.find("sig=", rest.find_first_of("?#")) != std::string_view::npos;
    // No bucket has these in its name. A secret key may have a slash before the "@".
    default: return authority.find_first_of(":@") != std::string_view::npos;
  }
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
  const std::optional<Store> store = store_of(path);
  if (!store) return !is_local_path(path);
  return store != Store::S3 && may_hold_secret(path, *store);
}

bool takes_options(const std::string& url, const StorageOptions& options) {
  const std::optional<Store> store = store_of(url);
  return store && std::ranges::all_of(options, [&](const auto& option) {
           return is_known_option(*store, option.first);
         });
}

void check_path_is_supported(const std::string& path) {
  if (is_local_path(path)) return;
  const std::optional<Store> store = store_of(path);
  if (!store) {
    fail<NotImplementedError>(
        "{}:// URLs are not supported here; s3://, gs://, az://, https:// and file:// are",
        url_scheme(path));
  }
  if (!may_hold_secret(path, *store)) return;
  if (store == Store::Web) {
    fail<NotImplementedError>("a web URL with a query, a fragment or a user is not supported here");
  }
  fail<ArgumentError>("a store's URL cannot hold keys; pass them in `storage_options`");
}

std::shared_ptr<const FileSystem> file_system_for(const std::string& path,
                                                  const StorageOptions& options,
                                                  std::shared_ptr<const FileSystem> host) {
  if (host) return host;
  if (is_local_path(path)) return local_file_system();
  if (const auto attached = attachment_of(options); attached && attached->host) {
    return attached->host;
  }
  check_path_is_supported(path);
  switch (store_of(path).value()) {
    case Store::S3: return s3_file_system(path, options);
    case Store::Google: return google_file_system(path, options);
    case Store::Azure: return azure_file_system(path, options);
    default: return web_file_system(options);
  }
}

}  // namespace frazil
