// Files on any web server. A URL is sent as it is spelled, since a signature covers its spelling.
#include <mutex>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/fs/stores/http_object.h"
#include "frazil/fs/stores/store_options.h"
#include "frazil/fs/stores/stores.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

// A server may compute its answer first.
constexpr const char* kWebTimeout = "5m";

class WebService final : public http::Service {
 public:
  WebService(WebAddress address, http::Client client)
      : url_(std::move(address.url)), origin_(http::origin_of(url_)), client_(std::move(client)) {
    for (const auto& [name, value] : address.headers) headers_[ascii_lower(name)] = value;
    const size_t start = url_.find("://") + 3;
    const size_t at = url_.substr(0, url_.find_first_of("/?#", start)).rfind('@');
    if (at != std::string::npos) {
      std::string login = url_.substr(start, at - start);
      if (login.find(':') == std::string::npos) login += ':';
      headers_["authorization"] = "Basic " + http::to_base64(percent_decode(login));
      url_.erase(start, at + 1 - start);
    }
    location_ = url_;
  }

  // What the user gave goes only to the origin that it was given for.
  http::SignedRequest sign(const http::Operation& operation) const override {
    http::Request request = operation.request;
    request.client = client_;
    const std::scoped_lock lock(mutex_);
    if (request.url.empty()) request.url = location_;
    const std::string origin = http::origin_of(request.url);
    if (!request.into_disk) request.headers["accept-encoding"] = "identity";
    if (origin == origin_) request.headers.insert(headers_.begin(), headers_.end());
    for (const auto& [name, cookie] : cookies_[origin]) {
      std::string& all = request.headers["cookie"];
      all += (all.empty() ? "" : "; ") + cookie;
    }
    return {std::move(request)};
  }

  // Later requests go straight to where a redirect led, until that place refuses them.
  bool adapt(http::Operation& operation, const http::SignedRequest& sent,
             const http::Response& response) const override {
    const std::scoped_lock lock(mutex_);
    for (const std::string& cookie : response.cookies) {
      cookies_[http::origin_of(sent.request.url)][cookie.substr(0, cookie.find('='))] = cookie;
    }
    if (http::is_web_url(response.redirect)) {
      location_ = operation.request.url = response.redirect;
      return true;
    }
    const bool may_have_expired = operation.request.url.empty() && sent.request.url != url_;
    if (may_have_expired) location_ = operation.request.url = url_;
    return may_have_expired;
  }

  bool is_web() const override { return true; }

 private:
  std::string url_;
  std::string origin_;
  http::Headers headers_;
  http::Client client_;
  mutable std::mutex mutex_;
  mutable std::string location_;
  mutable std::map<std::string, std::map<std::string, std::string>>
      cookies_;  // By origin and name.
};

// With escapes only for what a request cannot hold.
std::string sendable(const std::string& url) {
  const size_t start = std::min(url.find_first_of("/?", url.find("://") + 3), url.size());
  std::string escaped = url.substr(0, start);
  for (size_t i = start; i < url.size(); ++i) {
    const std::string_view next = std::string_view(url).substr(i, 3);
    const bool is_kept = url[i] == '%' ? percent_decode(next).size() < next.size()
                                       : std::string_view("/:?#[]@!$&'()*+,;=").find(url[i]) !=
                                             std::string_view::npos;
    escaped += is_kept ? std::string(1, url[i]) : percent_encode(next.substr(0, 1));
  }
  return escaped;
}

class WebFiles final : public FileSystem {
 public:
  WebFiles(StoreOptions options, std::optional<WebAddress> address) : address_(std::move(address)) {
    options.fill("timeout", {kWebTimeout});
    client_ = options.client();
  }

  ScanFile open(const std::string& url) const override {
    return find(url, {.first_read = FirstRead::Start})[0];
  }

  std::vector<ScanFile> find(const std::string& url, const SearchOptions& options) const override {
    return start_finding(url, options)();
  }

  Finding start_finding(const std::string& url, const SearchOptions& options) const override {
    WebAddress address = address_.value_or(WebAddress{url});
    address.url = sendable(address.url);
    const auto service = std::make_shared<WebService>(address, client_);
    return [probe = std::make_shared<Probe>(ObjectPlace{service, url, address.url}, options)] {
      std::optional<ScanFile> file = probe->finish();
      if (!file) probe->fail();
      return std::vector{std::move(*file)};
    };
  }

  std::optional<FileInfo> stat(const std::string& url) const override { refuse("inspect", url); }
  std::vector<FileInfo> list(const std::string& url) const override { refuse("list", url); }
  void remove(const std::string& url) const override { refuse("delete", url); }
  std::unique_ptr<OutputFile> create(const std::string& url, bool /*make_folders*/) const override {
    refuse("write", url);
  }

 private:
  [[noreturn]] static void refuse(const char* action, const std::string& url) {
    fail<NotImplementedError>("cannot {} '{}', which is on a web server", action, url);
  }

  std::optional<WebAddress> address_;
  http::Client client_;
};

}  // namespace

std::shared_ptr<const FileSystem> web_file_system(const StorageOptions& options,
                                                  std::optional<WebAddress> address) {
  // The options of a scan of several stores, or of a stored plan, may be meant for another.
  StorageOptions own = options;
  std::erase_if(own, [](const auto& option) { return !is_known_option(Store::Web, option.first); });
  return std::make_shared<WebFiles>(StoreOptions(Store::Web, own), std::move(address));
}

}  // namespace frazil
