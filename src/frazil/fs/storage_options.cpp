#include "frazil/fs/storage_options.h"

#include <algorithm>

#include "frazil/fs/s3_settings.h"

namespace frazil {

StorageOptions public_options(const StorageOptions& options) {
  StorageOptions kept;
  for (auto [given, value] : options) {
    const std::string name = canonical_option(given);
    if (!is_public_s3_option(name)) continue;
    if (const size_t at = value.rfind('@');
        at != std::string::npos && (name.starts_with("endpoint") || name == "proxy_url")) {
      const size_t scheme = value.find("://");
      const size_t start = scheme < at ? scheme + 3 : 0;
      value.erase(start, at + 1 - start);
    }
    kept.emplace(given, value);
  }
  return kept;
}

StorageOptions merge_options(const StorageOptions& options, const StorageOptions& over) {
  StorageOptions merged = over;
  for (const auto& option : options) {
    const auto is_same = [name = canonical_option(option.first)](const auto& other) {
      return canonical_option(other.first) == name;
    };
    if (std::ranges::none_of(over, is_same)) merged.insert(option);
  }
  return merged;
}

}  // namespace frazil
