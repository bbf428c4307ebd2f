// The listings and uploads of S3, which Google Cloud Storage speaks too.
#pragma once

#include "frazil/fs/stores/bucket.h"

namespace frazil {

class S3Dialect : public Bucket {
 public:
  // An empty type leaves the choice to the store.
  explicit S3Dialect(std::string content_type) : content_type_(std::move(content_type)) {}

  http::Operation listing(const std::string& prefix, bool is_shallow,
                          const std::string& page) const final;
  std::optional<ListingPage> parse_listing(const http::XmlElement& answer) const final;
  http::Operation put_whole(const std::string& key) const final;
  http::Operation put_part(const UploadName& upload, size_t number) const final;
  std::optional<http::Operation> begin_upload(const std::string& key) const final;
  http::Operation complete_upload(const UploadName& upload,
                                  std::span<const std::string> tags) const final;

 private:
  std::string content_type_;
};

// The URL of an operation, in the bucket at `base`.
std::string url_within(const std::string& base, const http::Operation& operation);

}  // namespace frazil
