// Objects in S3, through Arrow's file system. Thread-safe.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/fs/output_file.h"
#include "frazil/io/scan_options.h"

namespace arrow::fs {
class FileSystem;
}

namespace frazil {

// Whether it is s3:// or s3a://. Throws for a URL of another remote kind, or with keys in it.
FRAZIL_EXPORT bool is_s3_url(std::string_view path);

// A connection to the bucket of one URL. All paths are whole URLs in that bucket.
class FRAZIL_EXPORT S3Bucket {
 public:
  struct Object {
    std::string url;
    size_t size;
    int64_t modified;  // In nanoseconds, but S3 may tell only whole seconds.
  };

  S3Bucket(const std::string& url, const StorageOptions& options);

  std::optional<Object> find(const std::string& url) const;
  // At every depth, in sorted order.
  std::vector<Object> list(const std::string& folder) const;
  // The names directly in a folder; none if it is missing, or may not be listed.
  std::vector<std::string> names_in(const std::string& folder) const;
  // Differs once the object has other bytes.
  std::string entity_tag(const std::string& url) const;
  // All its reads are of one version of the object, or else throw.
  ScanFile file(const Object& object) const;
  // The object appears when its upload completes.
  std::unique_ptr<OutputFile> create(const std::string& url) const;
  void remove(const std::string& url) const;

 private:
  std::shared_ptr<arrow::fs::FileSystem> system_;
};

}  // namespace frazil
