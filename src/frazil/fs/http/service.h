// A server as one user reaches it, and the calls that are made to it.
//
// A call is signed on the thread that starts it, since credentials may come from the host program.
// The thread that waits for it sends it again if the service asks for that, as with fresh
// credentials or in another region.
#pragma once

#include "frazil/fs/credentials.h"
#include "frazil/fs/http/spelling.h"
#include "frazil/fs/http/transfer.h"

namespace frazil::http {

// A request before it is addressed and signed.
struct Operation {
  std::string key = {};  // Of an object, without escapes. Empty for its bucket.
  Query query = {};
  Request request = {};  // Its URL is empty, unless a redirect gave one.
  bool may_retry = true;
};

struct SignedRequest {
  Request request;
  std::shared_ptr<const Credentials> credentials = {};
  std::string region = {};
};

// Thread-safe.
class Service {
 public:
  virtual ~Service() = default;

  virtual SignedRequest sign(const Operation& operation) const = 0;
  // After an answer that is no success: whether sending `operation` again may help, now that this
  // has learned from the answer or changed the operation.
  virtual bool adapt(Operation& operation, const SignedRequest& sent,
                     const Response& response) const = 0;
  // Whether a range can be counted from an object's end.
  virtual bool has_suffix_ranges() const { return true; }
  // Whether it may be any web server, which need not have ranges or versions.
  virtual bool is_web() const { return false; }
};

// Not thread-safe. Dropping it cancels the request.
class Call {
 public:
  Call(std::shared_ptr<const Service> service, Operation operation);

  // If so, wait() mostly returns at once.
  bool is_answered() const { return transfer_->is_done(); }
  // The last answer, whatever its status.
  const Response& wait();
  // Throws IoError, as "cannot <action> '<url>': <reason>", unless that is a success.
  const Response& succeed(std::string_view action, const std::string& url);
  const Buffer& buffer() const { return operation_.request.into; }

 private:
  void send();

  std::shared_ptr<const Service> service_;
  Operation operation_;
  SignedRequest sent_;
  std::unique_ptr<Transfer> transfer_;
  size_t sends_ = 0;
  bool is_settled_ = false;
};

// Of a server's text the message has only the error's code, since the rest may quote a secret.
[[noreturn]] void fail_request(std::string_view action, const std::string& url,
                               const Response& response);
// Such as "NoSuchKey"; or empty.
std::string error_code(const Response& response);

}  // namespace frazil::http
