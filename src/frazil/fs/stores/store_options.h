// The `storage_options` of one store, under one name for all their spellings. No message shows a
// value.
#pragma once

#include <string_view>

#include "frazil/fs/http/transfer.h"
#include "frazil/fs/storage_options.h"

namespace frazil {

enum class Store : uint8_t { S3, Google, Azure, Web };

// Such as "endpoint" for "AWS_ENDPOINT_URL".
std::string canonical_option(Store store, const std::string& name);
// Whether the store takes it, or may pass over it as another store's.
bool is_known_option(Store store, const std::string& name);
// Whether it is known to hold no secret, in whichever store.
bool is_public_option(const std::string& name);

class StoreOptions {
 public:
  // Throws NotImplementedError for an option that is not known.
  StoreOptions(Store store, const StorageOptions& options);

  // Empty for one that is not set. `name` is as canonical_option() gives it.
  std::string text(const std::string& name) const;
  // These throw ArgumentError.
  bool flag(const std::string& name, bool fallback = false) const;
  double number(const std::string& name, double fallback) const;
  double seconds(const std::string& name, double fallback) const;  // From such as "1m 30s".
  http::Client client() const;
  // An option or else `fallback`, as a URL without a last slash.
  std::string endpoint(const std::string& fallback, const std::string& name = "endpoint") const;

  // If the option is not set, it gets the first of these that is not empty.
  void fill(const std::string& name, std::initializer_list<std::string> choices);

 private:
  StorageOptions values_;
};

}  // namespace frazil
