// Google Cloud Storage, through its XML interface and with OAuth tokens. Key files and the
// machine's own identity become tokens in the host program, by Google's library.
#include "frazil/base/check.h"
#include "frazil/fs/stores/http_store.h"
#include "frazil/fs/stores/s3_dialect.h"
#include "frazil/fs/stores/store_options.h"
#include "frazil/fs/stores/stores.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

std::shared_ptr<CredentialSource> google_credentials(const StorageOptions& given,
                                                     const StoreOptions& options) {
  if (options.flag("skip_signature") || options.text("token") == "anon") {
    return CredentialSource::fixed({});
  }
  if (auto provider = given_provider(given)) return provider;
  if (const std::string token = options.text("bearer_token"); !token.empty()) {
    return CredentialSource::fixed({{"bearer_token", token}});
  }
  if (auto provider = host_credentials("gs", given)) return provider;
  for (const char* name :
       {"token", "service_account", "service_account_key", "application_credentials"}) {
    if (options.text(name).empty()) continue;
    fail<NotImplementedError>("the storage option '{}' needs Python; pass 'bearer_token'", name);
  }
  return CredentialSource::fixed({});
}

class GoogleBucket final : public S3Dialect {
 public:
  GoogleBucket(const std::string& name, const StorageOptions& given, const StoreOptions& options)
      : S3Dialect(options.text("default_content_type")),
        base_(options.endpoint(default_endpoint()) + "/" + percent_encode(name)),
        client_(options.client()),
        credentials_(google_credentials(given, options)) {}

  http::SignedRequest sign(const http::Operation& operation) const override {
    http::Request request = operation.request;
    request.url = url_within(base_, operation);
    request.client = client_;
    // Otherwise Google unpacks an object that is marked as gzip, and ignores the range. A listing
    // might come packed, though.
    if (!operation.key.empty() && (request.method == "GET" || request.method == "HEAD")) {
      request.headers["accept-encoding"] = "gzip";
    }
    const auto credentials = credentials_->current();
    if (!credentials->keys.empty()) {
      const std::string token = (*credentials)["bearer_token"];
      if (token.empty()) fail<ArgumentError>("for Google, credentials need a bearer_token");
      request.headers["authorization"] = "Bearer " + token;
    }
    return {std::move(request), credentials};
  }

  bool adapt(http::Operation& /*operation*/, const http::SignedRequest& sent,
             const http::Response& response) const override {
    return is_refusal(response) && credentials_->renew(*sent.credentials);
  }

 private:
  static std::string default_endpoint() {
    const std::string emulator = http::variable("STORAGE_EMULATOR_HOST");
    if (emulator.empty()) return "https://storage.googleapis.com";
    return http::is_web_url(emulator) ? emulator : "http://" + emulator;
  }

  std::string base_;
  http::Client client_;
  std::shared_ptr<CredentialSource> credentials_;
};

}  // namespace

std::shared_ptr<const FileSystem> google_file_system(const std::string& url,
                                                     const StorageOptions& options) {
  return std::make_shared<HttpStore>(std::make_shared<GoogleBucket>(
      bucket_of(url), options, StoreOptions(Store::Google, options)));
}

}  // namespace frazil
