// The stores that frazil reaches by itself. Each function gives the file system of the bucket that
// `url` lies in, and makes no request.
#pragma once

#include "frazil/base/export.h"
#include "frazil/fs/file_system.h"

namespace frazil {

// Amazon S3, and stores that speak its protocol.
std::shared_ptr<const FileSystem> s3_file_system(const std::string& url,
                                                 const StorageOptions& options);
std::shared_ptr<const FileSystem> google_file_system(const std::string& url,
                                                     const StorageOptions& options);
// Blob Storage, and Data Lake Storage through the same interface.
std::shared_ptr<const FileSystem> azure_file_system(const std::string& url,
                                                    const StorageOptions& options);

// How to ask for one file on the web.
struct WebAddress {
  std::string url;  // With its secrets, and as it is to be sent.
  std::map<std::string, std::string> headers = {};
};

// Reads any web server's files. With an `address` it serves that one file, whatever the path, which
// then only names it in messages.
FRAZIL_EXPORT std::shared_ptr<const FileSystem> web_file_system(
    const StorageOptions& options, std::optional<WebAddress> address = {});

// Whether frazil's own client for this URL takes all of these options.
FRAZIL_EXPORT bool takes_options(const std::string& url, const StorageOptions& options);

}  // namespace frazil
