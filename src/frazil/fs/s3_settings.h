// How to reach a bucket. A setting comes from `storage_options`, under any of Polars' names for it,
// or else from AWS's environment variables and configuration files.
#pragma once

#include <string>

#include "frazil/fs/storage_options.h"

namespace frazil {

struct S3Settings {
  // Throws ArgumentError or NotImplementedError, whose messages never show a value.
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

// Whether an option, named as canonical_option() gives it, is known to hold no secret.
bool is_public_s3_option(const std::string& name);

}  // namespace frazil
