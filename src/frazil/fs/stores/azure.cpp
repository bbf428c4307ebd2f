// Azure Blob Storage: its signatures, listings and uploads in blocks.
#include <fmt/chrono.h>

#include "frazil/base/check.h"
#include "frazil/fs/stores/azure_account.h"
#include "frazil/fs/stores/http_store.h"
#include "frazil/fs/stores/s3_dialect.h"
#include "frazil/fs/stores/stores.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

constexpr const char* kServiceVersion = "2021-08-06";

// Names in English, whatever the locale.
std::string http_date() {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  const std::string_view days = "SunMonTueWedThuFriSat";
  const std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  return fmt::format("{0}, {2:%d} {1} {2:%Y %H:%M:%S} GMT", days.substr(now.tm_wday * 3UL, 3),
                     months.substr(now.tm_mon * 3UL, 3), now);
}

// "Shared Key", as Azure's guide to authorizing requests defines it.
std::string shared_key(const http::Request& request, const http::Query& query,
                       const std::string& account, const std::string& key) {
  http::Headers headers = request.headers;
  if (request.body && request.body->size() > 0) {
    headers["content-length"] = std::to_string(request.body->size());
  }
  std::string text = request.method + "\n";
  for (const char* name :
       {"content-encoding", "content-language", "content-length", "content-md5", "content-type",
        "date", "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"}) {
    text += headers[name] + "\n";
  }
  for (const auto& [name, value] : request.headers) {
    if (name.starts_with("x-ms-")) text += fmt::format("{}:{}\n", name, value);
  }
  text += "/" + account + http::path_of(request.url);
  for (const auto& [name, value] : query) text += fmt::format("\n{}:{}", name, value);
  return fmt::format(
      "SharedKey {}:{}", account,
      http::to_base64(http::hmac_sha256(http::from_base64(key, "account_key"), text)));
}

// The ids of one blob's blocks must all have one length.
std::string block_id(const UploadName& upload, size_t number) {
  return http::to_base64(fmt::format("{}{:08}", upload.id, number));
}

class AzureBucket final : public Bucket {
 public:
  explicit AzureBucket(AzureContainer container) : container_(std::move(container)) {}

  http::SignedRequest sign(const http::Operation& operation) const override {
    const auto credentials = container_.credentials->current();
    http::Request request = operation.request;
    request.url = url_within(container_.base, operation);
    request.client = container_.client;
    request.headers["x-ms-version"] = kServiceVersion;
    request.headers["x-ms-date"] = http_date();
    if (auto range = request.headers.extract("range"))
      request.headers["x-ms-range"] = range.mapped();
    if (const std::string token = (*credentials)["bearer_token"]; !token.empty()) {
      request.headers["authorization"] = "Bearer " + token;
    } else if (const std::string key = (*credentials)["account_key"]; !key.empty()) {
      request.headers["authorization"] =
          shared_key(request, operation.query, container_.account, key);
    } else if (const std::string sas = (*credentials)["sas_token"]; !sas.empty()) {
      request.url += (operation.query.empty() ? "?" : "&") + sas.substr(sas[0] == '?' ? 1 : 0);
    } else if (!credentials->keys.empty()) {
      fail<ArgumentError>("for Azure, credentials need a bearer_token, account_key or sas_token");
    }
    return {std::move(request), credentials};
  }

  bool adapt(http::Operation& /*operation*/, const http::SignedRequest& sent,
             const http::Response& response) const override {
    return is_refusal(response) && container_.credentials->renew(*sent.credentials);
  }

  bool has_suffix_ranges() const override { return false; }

  http::Operation listing(const std::string& prefix, bool is_shallow,
                          const std::string& page) const override {
    http::Operation operation{.query = {{"restype", "container"}, {"comp", "list"}}};
    if (!prefix.empty()) operation.query["prefix"] = prefix;
    if (is_shallow) operation.query["delimiter"] = "/";
    if (!page.empty()) operation.query["marker"] = page;
    return operation;
  }

  std::optional<ListingPage> parse_listing(const http::XmlElement& answer) const override {
    const http::XmlElement* entries = answer.find("Blobs");
    if (entries == nullptr) return std::nullopt;
    ListingPage page{.next = answer.text_of("NextMarker")};
    for (const http::XmlElement& entry : entries->children) {
      const http::XmlElement* name = entry.find("Name");
      const std::optional<size_t> size = http::parse_count(entry.text_of("Content-Length"));
      if (name == nullptr || (entry.name == "Blob" && !size)) return std::nullopt;
      std::string key = name->is_escaped ? percent_decode(name->text) : name->text;
      if (entry.name == "BlobPrefix") {
        page.folders.push_back(std::move(key));
      } else if (entry.text_of("ResourceType") != "directory") {
        page.objects.push_back({std::move(key), size.value_or(0), bare_tag(entry.text_of("Etag"))});
      }
    }
    return page;
  }

  http::Operation put_whole(const std::string& key) const override {
    http::Operation operation = typed_put(key);
    operation.request.headers["x-ms-blob-type"] = "BlockBlob";
    return operation;
  }

  http::Operation put_part(const UploadName& upload, size_t number) const override {
    return {
        upload.key, {{"comp", "block"}, {"blockid", block_id(upload, number)}}, {.method = "PUT"}};
  }

  // Blocks that are never committed are part of no blob, and Azure drops them.
  std::optional<http::Operation> begin_upload(const std::string& /*key*/) const override {
    return std::nullopt;
  }

  http::Operation complete_upload(const UploadName& upload,
                                  std::span<const std::string> tags) const override {
    std::string body = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
    for (size_t number = 1; number <= tags.size(); ++number) {
      body += "<Latest>" + block_id(upload, number) + "</Latest>";
    }
    http::Operation operation = typed_put(upload.key);
    operation.query["comp"] = "blocklist";
    operation.request.body = http::Spool::of(body + "</BlockList>");
    return operation;
  }

 private:
  http::Operation typed_put(const std::string& key) const {
    http::Operation operation{.key = key, .request = {.method = "PUT"}};
    if (!container_.content_type.empty()) {
      operation.request.headers["x-ms-blob-content-type"] = container_.content_type;
    }
    return operation;
  }

  AzureContainer container_;
};

}  // namespace

std::shared_ptr<const FileSystem> azure_file_system(const std::string& url,
                                                    const StorageOptions& options) {
  return std::make_shared<HttpStore>(std::make_shared<AzureBucket>(AzureContainer(url, options)));
}

}  // namespace frazil
