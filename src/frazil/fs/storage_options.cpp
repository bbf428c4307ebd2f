#include "frazil/fs/storage_options.h"

#include <algorithm>
#include <array>

#include "frazil/fs/stores/store_options.h"

namespace frazil {

StorageOptions public_options(const StorageOptions& options) {
  StorageOptions kept;
  for (auto [name, value] : options) {
    if (!is_public_option(name)) continue;
    const std::string bare = canonical_option(Store::Web, name);
    if (bare.find("endpoint") != std::string::npos || bare.ends_with("_url")) {
      if (const size_t at = value.rfind('@'); at != std::string::npos) {
        const size_t scheme = value.find("://");
        const size_t start = scheme < at ? scheme + 3 : 0;
        value.erase(start, at + 1 - start);
      }
      value.resize(std::min(value.find_first_of("?#"), value.size()));
    }
    kept.emplace(name, value);
  }
  return kept;
}

StorageOptions merge_options(const StorageOptions& options, const StorageOptions& over) {
  StorageOptions merged = over;
  for (const auto& option : options) {
    const auto is_same = [&](const auto& other) {
      return std::ranges::any_of(std::array{Store::S3, Store::Google, Store::Azure}, [&](Store in) {
        return canonical_option(in, other.first) == canonical_option(in, option.first);
      });
    };
    if (std::ranges::none_of(over, is_same)) merged.insert(option);
  }
  return merged;
}

}  // namespace frazil
