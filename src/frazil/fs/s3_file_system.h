// Amazon S3 and stores that speak its protocol, through Arrow's client.
#pragma once

#include <memory>
#include <string>

#include "frazil/fs/file_system.h"

namespace frazil {

// Throws ArgumentError for a URL with keys in it, which errors and plans would otherwise show.
void check_s3_url(const std::string& url);

// Connects to the bucket of `url`. The result takes URLs in that bucket only.
std::shared_ptr<const FileSystem> s3_file_system(const std::string& url,
                                                 const StorageOptions& options);

}  // namespace frazil
