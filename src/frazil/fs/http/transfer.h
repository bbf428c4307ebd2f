// HTTP requests that run beside the workers, on the I/O pool (see io_pool.h).
//
// A request is repeated, after a growing pause, if its connection breaks or stalls at any point or
// the server is busy. Redirects are not followed. The pool never calls the host program, and never
// allocates counted memory: whoever starts a transfer brings the room for its answer.
#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "frazil/fs/http/spool.h"

namespace frazil::http {

// Names are in lower case.
using Headers = std::map<std::string, std::string>;

// How to connect, and how long to keep trying. Times are in seconds.
struct Client {
  double connect_timeout = 10;
  double stall_timeout = 60;  // For a transfer in which no byte moves.
  size_t max_retries = 6;
  double first_pause = 0.1;
  double longest_pause = 15;
  double pause_growth = 2;
  double retry_timeout = 180;  // No retry starts this long after the first attempt.
  bool verifies_certificates = true;
  bool uses_proxy = true;
  std::string proxy_url = {};  // By default, as the environment says.
};

struct Request {
  std::string method = "GET";
  std::string url = {};
  Headers headers = {};
  std::shared_ptr<const Spool> body = {};
  // Where the body of a successful answer goes, in place of Response::text.
  Buffer into = {};
  std::shared_ptr<Spool> into_disk = {};  // This gets it without its Content-Encoding.
  Client client = {};
};

struct Response {
  bool is_success() const { return failure.empty() && status >= 200 && status < 300; }
  std::string header(const std::string& name) const;  // Empty if it is missing.

  int status = 0;
  Headers headers;
  std::string redirect;              // The absolute URL that Location names.
  std::vector<std::string> cookies;  // "name=value" for each Set-Cookie.
  std::string text;
  size_t received = 0;       // Bytes in Request::into.
  bool is_too_long = false;  // For Request::into, so the rest was not waited for.
  std::string failure;       // Why there is no whole answer. It never quotes the request.
  size_t attempts = 0;
};

struct Exchange;

// One request, from its start. Dropping it cancels the request, and frees its buffers at once.
class Transfer {
 public:
  explicit Transfer(Request request);
  ~Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  bool is_done() const;
  // Throws only if the query stops, or the local disk fails.
  const Response& wait() const;

 private:
  std::shared_ptr<Exchange> exchange_;
};

}  // namespace frazil::http
