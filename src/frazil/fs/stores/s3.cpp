// Amazon S3: where a bucket is, and how its requests are signed.
#include <md5.h>

#include <algorithm>
#include <array>

#include "frazil/base/check.h"
#include "frazil/fs/stores/aws_credentials.h"
#include "frazil/fs/stores/aws_profiles.h"
#include "frazil/fs/stores/aws_signature.h"
#include "frazil/fs/stores/http_store.h"
#include "frazil/fs/stores/s3_dialect.h"
#include "frazil/fs/stores/stores.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

using http::variable;

bool is_host_label(std::string_view text) {
  return !text.empty() &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == text.npos;
}

// Where S3 has said that buckets are, so that only a process's first request goes astray.
class KnownRegions {
 public:
  static KnownRegions& of_process() {
    static auto& known = *new KnownRegions;
    return known;
  }

  std::string find(const std::string& bucket, const std::string& fallback) {
    const std::scoped_lock lock(mutex_);
    const auto found = regions_.find(bucket);
    return found == regions_.end() ? fallback : found->second;
  }
  void add(const std::string& bucket, const std::string& region) {
    const std::scoped_lock lock(mutex_);
    regions_[bucket] = region;
  }

 private:
  ForkSafeMutex mutex_;
  std::map<std::string, std::string> regions_;
};

StoreOptions with_environment(StoreOptions options) {
  const std::string encryption = options.text("server_side_encryption");
  for (const auto& [name, is_asked] :
       {std::pair("request_payer", options.flag("request_payer")),
        std::pair("s3_express", options.flag("s3_express")),
        // S3 encrypts every object with AES256 by default.
        std::pair("server_side_encryption",
                  !encryption.empty() && encryption != "AES256" && encryption != "sse-c")}) {
    if (is_asked) fail<NotImplementedError>("`storage_options` does not support 'aws_{}'", name);
  }
  const std::string name = options.text("profile");
  auto profile = read_aws_profile(name.empty() ? variable("AWS_PROFILE", "default") : name);
  options.fill("region", {options.text("default_region"), variable("AWS_REGION"),
                          variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"});
  options.fill("endpoint_url_s3",
               {options.text("endpoint"), variable("AWS_ENDPOINT_URL_S3"),
                variable("AWS_ENDPOINT_URL"), variable("AWS_ENDPOINT"), profile["endpoint_url"]});
  options.fill("skip_signature", {variable("AWS_SKIP_SIGNATURE")});
  options.fill("virtual_hosted_style_request", {variable("AWS_VIRTUAL_HOSTED_STYLE_REQUEST")});
  return options;
}

// The headers that go with each object, if its owner holds the key that encrypts it.
http::Headers encryption_headers(const StoreOptions& options) {
  const std::string given = options.text("sse_customer_key_base64");
  if (given.empty() && options.text("server_side_encryption") == "sse-c") {
    fail<ArgumentError>("the encryption 'sse-c' needs aws_sse_customer_key_base64");
  }
  if (given.empty()) return {};
  const std::string key = http::from_base64(given, "sse_customer_key_base64");
  MD5_CTX state;
  MD5Init(&state);
  MD5Update(&state, reinterpret_cast<const uint8_t*>(key.data()), key.size());
  std::string digest(MD5_DIGEST_LENGTH, '\0');
  MD5Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
  const std::string prefix = "x-amz-server-side-encryption-customer-";
  return {{prefix + "algorithm", "AES256"},
          {prefix + "key", http::to_base64(key)},
          {prefix + "key-md5", http::to_base64(digest)}};
}

std::shared_ptr<CredentialSource> s3_credentials(const StorageOptions& given,
                                                 const StoreOptions& options) {
  if (options.flag("skip_signature")) return CredentialSource::fixed({});
  if (auto provider = given_provider(given)) return provider;
  const auto is_set = [&](const char* name) { return !options.text(name).empty(); };
  if (std::ranges::none_of(std::array{"access_key_id", "profile", "role_arn"}, is_set)) {
    if (auto provider = host_credentials("default", given)) return provider;
  }
  return aws_credentials(options);
}

class S3Bucket final : public S3Dialect {
 public:
  S3Bucket(std::string name, const StorageOptions& given, const StoreOptions& options)
      : S3Dialect(options.text("default_content_type")),
        name_(std::move(name)),
        region_(options.text("region")),
        endpoint_(options.endpoint("", "endpoint_url_s3")),
        is_virtual_host_(options.flag("virtual_hosted_style_request")),
        encryption_(encryption_headers(options)),
        client_(options.client()),
        credentials_(s3_credentials(given, options)) {
    if (endpoint_.empty() && !is_host_label(region_)) {
      fail<ArgumentError>("the storage option 'region' is not the name of a region");
    }
  }

  http::SignedRequest sign(const http::Operation& operation) const override {
    const std::string region = KnownRegions::of_process().find(place(), region_);
    http::Request request = operation.request;
    request.url = url_within(base_in(region), operation);
    request.client = client_;
    if (!operation.key.empty() && request.method != "DELETE") {
      request.headers.insert(encryption_.begin(), encryption_.end());
    }
    const auto credentials = credentials_->current();
    if (!credentials->keys.empty()) {
      if ((*credentials)["aws_access_key_id"].empty() ||
          (*credentials)["aws_secret_access_key"].empty()) {
        fail<ArgumentError>(
            "for S3, credentials need both aws_access_key_id and aws_secret_access_key");
      }
      // Hashing an upload would cost as much as encoding it, and TLS protects it already.
      const std::string hash = request.body ? "UNSIGNED-PAYLOAD" : http::to_hex(http::sha256(""));
      sign_for_aws(request, hash, {region, "s3"}, *credentials);
    }
    return {std::move(request), credentials, region};
  }

  // A redirect is never followed. It only tells in which region to ask instead.
  bool adapt(http::Operation& /*operation*/, const http::SignedRequest& sent,
             const http::Response& response) const override {
    std::string region = response.header("x-amz-bucket-region");
    if (region.empty()) region = http::parse_xml(response.text).text_of("Region");
    if (is_host_label(region) && region != sent.region && response.status < 404) {
      KnownRegions::of_process().add(place(), region);
      return true;
    }
    return is_refusal(response) && credentials_->renew(*sent.credentials);
  }

 private:
  std::string place() const { return endpoint_ + "/" + name_ + " " + region_; }

  std::string base_in(const std::string& region) const {
    if (endpoint_.empty()) {
      const std::string host =
          fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
      // Amazon's certificate does not cover a name with dots.
      return is_host_label(name_) ? fmt::format("https://{}.{}", name_, host)
                                  : fmt::format("https://{}/{}", host, percent_encode(name_));
    }
    if (!is_virtual_host_) return endpoint_ + "/" + percent_encode(name_);
    // Polars takes such an endpoint with the bucket in it already.
    const size_t host = endpoint_.find("://") + 3;
    if (endpoint_.substr(host).starts_with(name_ + ".")) return endpoint_;
    return std::string(endpoint_).insert(host, percent_encode(name_) + ".");
  }

  std::string name_;
  std::string region_;
  std::string endpoint_;  // Empty for Amazon's.
  bool is_virtual_host_;
  http::Headers encryption_;
  http::Client client_;
  std::shared_ptr<CredentialSource> credentials_;
};

}  // namespace

std::shared_ptr<const FileSystem> s3_file_system(const std::string& url,
                                                 const StorageOptions& options) {
  return std::make_shared<HttpStore>(std::make_shared<S3Bucket>(
      bucket_of(url), options, with_environment(StoreOptions(Store::S3, options))));
}

}  // namespace frazil
