#include "frazil/fs/http/service.h"

#include <algorithm>
#include <cerrno>

#include "frazil/base/check.h"
#include "frazil/fs/http/xml.h"

namespace frazil::http {
namespace {

// As many redirects as browsers once allowed.
constexpr size_t kMostSends = 10;
// A provider may give new credentials each time, however the store refuses them.
constexpr size_t kMostSignedSends = 4;
constexpr size_t kLongestErrorCode = 64;

}  // namespace

Call::Call(std::shared_ptr<const Service> service, Operation operation)
    : service_(std::move(service)), operation_(std::move(operation)) {
  send();
}

void Call::send() {
  SignedRequest next = service_->sign(operation_);
  if (!operation_.may_retry) next.request.client.max_retries = 0;
  if (next.request.client.proxy_url.empty() && is_loopback(next.request.url)) {
    next.request.client.uses_proxy = false;
  }
  transfer_ = std::make_unique<Transfer>(next.request);
  sent_ = std::move(next);
  ++sends_;
}

const Response& Call::wait() {
  while (true) {
    const Response& response = transfer_->wait();
    is_settled_ = is_settled_ || response.is_success() || !response.failure.empty() ||
                  sends_ == (sent_.credentials ? kMostSignedSends : kMostSends) ||
                  !service_->adapt(operation_, sent_, response);
    if (is_settled_) return response;
    send();
  }
}

const Response& Call::succeed(std::string_view action, const std::string& url) {
  const Response& response = wait();
  if (!response.is_success()) fail_request(action, url, response);
  return response;
}

std::string error_code(const Response& response) {
  std::string code = response.header("x-ms-error-code");
  if (code.empty()) code = parse_xml(response.text).text_of("Code");
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  return code.size() <= kLongestErrorCode && std::ranges::all_of(code, is_letter) ? code : "";
}

void fail_request(std::string_view action, const std::string& url, const Response& response) {
  std::string reason = response.failure;
  int code = 0;
  if (reason.empty()) {
    const int status = response.status;
    code = status == 404 ? ENOENT : status == 401 || status == 403 ? EACCES : 0;
    reason = fmt::format("the server answered HTTP {}", status);
    if (code == EACCES) reason += " ACCESS_DENIED";
    if (const std::string name = error_code(response); !name.empty()) reason += " (" + name + ")";
    if (code == EACCES) reason += "; check `storage_options` and `credential_provider`";
  }
  if (response.attempts > 1) reason += fmt::format(", after {} attempts", response.attempts);
  throw IoError(fmt::format("cannot {} '{}': {}", action, url, reason), code);
}

}  // namespace frazil::http
