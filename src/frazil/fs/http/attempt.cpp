#include "frazil/fs/http/attempt.h"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "frazil/base/ascii.h"
#include "frazil/fs/http/spelling.h"

namespace frazil::http {
namespace {

// For listings and errors, which are not counted against the memory limit.
constexpr size_t kLongestText = size_t{32} << 20;
constexpr size_t kMostHeaders = 1000;
constexpr long kSocketBufferBytes = 128 << 10;

int close_on_exec(void* /*data*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

int rewind_body(void* sent, curl_off_t offset, int /*origin*/) {
  *static_cast<size_t*>(sent) = offset;
  return CURL_SEEKFUNC_OK;
}

}  // namespace

template <size_t (Attempt::*Method)(char*, size_t), size_t Abort>
size_t Attempt::guarded(char* bytes, size_t size, size_t count, void* self) {
  Attempt& attempt = *static_cast<Attempt*>(self);
  attempt.last_moved_ = Clock::now();
  const std::scoped_lock lock(attempt.exchange_.mutex);
  if (attempt.exchange_.is_dropped) return Abort;
  try {
    return (attempt.*Method)(bytes, size * count);
  } catch (...) {
    attempt.exchange_.error = std::current_exception();
    return Abort;
  }
}

Attempt::Attempt(Exchange& exchange, CURLM* multi)
    : exchange_(exchange), multi_(multi), handle_(curl().easy_init()) {
  if (handle_ == nullptr) throw std::bad_alloc();
  const std::scoped_lock lock(exchange.mutex);
  exchange.response = {.attempts = exchange.response.attempts + 1};
  if (exchange.request.into_disk) exchange.request.into_disk->clear();
  set_request(exchange.request);
  set_connection(exchange.request.client);
  curl().multi_add_handle(multi_, handle_);
}

Attempt::~Attempt() {
  curl().multi_remove_handle(multi_, handle_);
  curl().easy_cleanup(handle_);
  curl().slist_free_all(headers_);
}

void Attempt::set_request(const Request& request) {
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  if (request.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  if (request.method == "PUT" || request.method == "POST") {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.body ? request.body->size() : 0));
    set(CURLOPT_UPLOAD_BUFFERSIZE, kSocketBufferBytes);
    set(CURLOPT_READFUNCTION, &guarded<&Attempt::give_body, CURL_READFUNC_ABORT>);
    set(CURLOPT_READDATA, this);
    set(CURLOPT_SEEKFUNCTION, &rewind_body);
    set(CURLOPT_SEEKDATA, &sent_);
  }
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  // Otherwise an upload would first wait a round trip for the server's go-ahead.
  headers_ = curl().slist_append(headers_, "Expect:");
  for (const auto& [name, value] : request.headers) {
    // libcurl drops a header without a value, unless it is spelled with a semicolon.
    const std::string line = name + (value.empty() ? ";" : ": " + value);
    headers_ = curl().slist_append(headers_, line.c_str());
  }
  set(CURLOPT_HTTPHEADER, headers_);
  set(CURLOPT_USERAGENT, "frazil");
  if (request.into_disk) set(CURLOPT_ACCEPT_ENCODING, "");
  if (request.into.size() > kSocketBufferBytes) set(CURLOPT_BUFFERSIZE, kSocketBufferBytes);
  set(CURLOPT_HEADERFUNCTION, &guarded<&Attempt::take_header, 0>);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &guarded<&Attempt::take_body, 0>);
  set(CURLOPT_WRITEDATA, this);
}

void Attempt::set_connection(const Client& client) {
  stall_timeout_ = client.stall_timeout;
  set(CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  set(CURLOPT_QUICK_EXIT, 1L);  // Cancelling would otherwise wait for a slow name server.
#endif
  // Stores limit the speed of each connection, and HTTP/2 would put all requests on one.
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_SOCKOPTFUNCTION, &close_on_exec);
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(std::min(client.connect_timeout, 1e6) * 1000));
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (!client.uses_proxy) {
    set(CURLOPT_PROXY, "");
  } else if (!client.proxy_url.empty()) {
    set(CURLOPT_PROXY, client.proxy_url.c_str());
    set(CURLOPT_NOPROXY, "");
  }
  set(CURLOPT_SSL_VERIFYPEER, client.verifies_certificates ? 1L : 0L);
  set(CURLOPT_SSL_VERIFYHOST, client.verifies_certificates ? 2L : 0L);
  const std::string file = variable("SSL_CERT_FILE");
  const std::string folder = variable("SSL_CERT_DIR");
  if (!file.empty()) set(CURLOPT_CAINFO, file.c_str());
  // With a folder of certificates, libcurl would parse the file anew for each connection.
  set(CURLOPT_CAPATH, folder.empty() ? nullptr : folder.c_str());
}

size_t Attempt::take_header(char* bytes, size_t size) {
  Response& response = exchange_.response;
  const std::string_view line(bytes, size);
  const size_t colon = line.find(':');
  if (line.starts_with("HTTP/")) {
    response = {.attempts = response.attempts};
    std::from_chars(bytes + std::min(line.find(' '), size - 1) + 1, bytes + size, response.status);
  } else if (colon != std::string_view::npos) {
    const std::string name = ascii_lower(line.substr(0, colon));
    const std::string_view value = without_blanks(line.substr(colon + 1));
    if (name == "set-cookie") response.cookies.emplace_back(value.substr(0, value.find(';')));
    response.headers[name] = value;
  }
  return response.headers.size() + response.cookies.size() > kMostHeaders ? 0 : size;
}

size_t Attempt::take_body(char* bytes, size_t size) {
  const Request& request = exchange_.request;
  Response& response = exchange_.response;
  if (response.is_success() && request.into_disk) {
    request.into_disk->append({bytes, size});
  } else if (response.is_success() && request.into) {
    response.is_too_long = size > request.into.size() - response.received;
    if (response.is_too_long) return 0;
    std::memcpy(request.into.data() + response.received, bytes, size);
    response.received += size;
  } else {
    if (response.text.size() + size > kLongestText) return 0;
    response.text.append(bytes, size);
  }
  return size;
}

size_t Attempt::give_body(char* bytes, size_t size) {
  const Spool* body = exchange_.request.body.get();
  const size_t count = body != nullptr ? std::min(size, body->size() - sent_) : 0;
  if (count > 0) body->read(sent_, count, bytes);
  sent_ += count;
  return count;
}

bool Attempt::has_stalled(Clock::time_point now) const {
  return std::chrono::duration<double>(now - last_moved_).count() > stall_timeout_;
}

void Attempt::finish(CURLcode code) {
  Response& response = exchange_.response;
  // libcurl's longer message could quote a URL.
  if (code != CURLE_OK && !response.is_too_long) response.failure = curl().easy_strerror(code);
  const char* redirect = nullptr;
  curl().easy_getinfo(handle_, CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) response.redirect = redirect;
}

}  // namespace frazil::http
