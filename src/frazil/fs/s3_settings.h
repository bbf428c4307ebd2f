// How to reach a bucket: `storage_options` under any of Polars' names, and else AWS's environment
// variables and files.
#pragma once

#include "frazil/base/export.h"
#include "frazil/io/scan_options.h"

namespace frazil {

struct S3Settings {
  // Throws ArgumentError or NotImplementedError, which never show a value.
  explicit S3Settings(const StorageOptions& options);

  // Empty for one that is not set. `name` is as canonical_option() gives it.
  std::string text(const std::string& name) const;
  bool flag(const std::string& name, bool fallback = false) const;
  double number(const std::string& name, double fallback) const;
  // From a text such as "30s" or "1m 30s". Negative if it is not set.
  double seconds(const std::string& name) const;

  StorageOptions values;
};

// One name for all spellings of an option: "endpoint" for "AWS_ENDPOINT_URL".
std::string canonical_option(std::string name);

// The options that a stored plan may hold: those known not to be secret, without the user and
// password of a URL.
FRAZIL_EXPORT StorageOptions public_options(const StorageOptions& options);

// `over`, and those of `options` that it does not have under any name.
FRAZIL_EXPORT StorageOptions merge_options(const StorageOptions& options,
                                           const StorageOptions& over);

}  // namespace frazil
