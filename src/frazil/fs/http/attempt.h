// One try at a request, as a handle of libcurl's. Only the I/O thread uses it.
#pragma once

#include <chrono>

#include "frazil/fs/http/curl_library.h"
#include "frazil/fs/http/io_pool.h"

namespace frazil::http {

using Clock = std::chrono::steady_clock;

class Attempt {
 public:
  // `exchange` outlives it. It starts the exchange's response anew.
  Attempt(Exchange& exchange, CURLM* multi);
  ~Attempt();
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  CURL* handle() const { return handle_; }
  bool has_stalled(Clock::time_point now) const;
  // Completes the response, from how libcurl says that the transfer ended.
  void finish(CURLcode code);

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl().easy_setopt(handle_, option, value);
  }
  void set_request(const Request& request);
  void set_connection(const Client& client);

  // A callback for libcurl. These return how many bytes they took or gave.
  template <size_t (Attempt::*Method)(char*, size_t), size_t Abort>
  static size_t guarded(char* bytes, size_t size, size_t count, void* self);
  size_t take_header(char* bytes, size_t size);
  size_t take_body(char* bytes, size_t size);
  size_t give_body(char* bytes, size_t size);

  Exchange& exchange_;
  CURLM* multi_;
  CURL* handle_;
  curl_slist* headers_ = nullptr;
  size_t sent_ = 0;
  double stall_timeout_ = 0;
  Clock::time_point last_moved_ = Clock::now();
};

}  // namespace frazil::http
