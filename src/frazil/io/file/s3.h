// Objects in S3, through Arrow's file system, whose library is loaded on first use. Thread-safe.
#pragma once

#include "frazil/io/file/input_file.h"
#include "frazil/io/file/output_file.h"
#include "frazil/io/scan_options.h"

namespace arrow::fs {
class FileSystem;
}

namespace frazil {

// Throws NotImplementedError for a URL of any other remote kind.
bool is_s3_url(std::string_view path);

// A connection to the bucket of one URL. All paths are whole URLs in that bucket.
class S3Bucket {
 public:
  struct Object {
    std::string url;
    size_t size;
  };

  S3Bucket(const std::string& url, const StorageOptions& options);

  std::optional<Object> find(const std::string& url) const;
  // At every depth, in sorted order.
  std::vector<Object> list(const std::string& folder) const;
  ScanFile file(const Object& object) const;
  // The object appears when its upload completes.
  std::unique_ptr<OutputFile> create(const std::string& url) const;
  void remove(const std::string& url) const;

 private:
  std::shared_ptr<arrow::fs::FileSystem> system_;
};

}  // namespace frazil
