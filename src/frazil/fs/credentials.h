// Keys and tokens that may run out while a query runs, and the host program's providers of them.
#pragma once

#include <sys/types.h>

#include <ctime>
#include <functional>
#include <memory>
#include <optional>

#include "frazil/base/export.h"
#include "frazil/fs/storage_options.h"

namespace frazil {

struct Credentials {
  std::string operator[](const std::string& name) const;  // Empty if it is missing.

  // By Polars' names, such as "aws_access_key_id" or "bearer_token". None means to sign nothing.
  std::map<std::string, std::string> keys;
  std::optional<double> expiry = {};  // In seconds since 1970.
};

// Asks a function for credentials, and again shortly before they expire. Thread-safe: one thread
// asks at a time.
class FRAZIL_EXPORT CredentialSource {
 public:
  explicit CredentialSource(std::function<Credentials()> ask) : ask_(std::move(ask)) {}
  static std::shared_ptr<CredentialSource> fixed(std::map<std::string, std::string> keys);
  // The process's one source of this name, so that each query does not have to sign in again.
  static std::shared_ptr<CredentialSource> shared(const std::string& name,
                                                  std::function<Credentials()> ask);

  std::shared_ptr<const Credentials> current() { return other_than(nullptr); }
  // After a server has refused these: whether there are others now.
  bool renew(const Credentials& refused) { return other_than(&refused)->keys != refused.keys; }

 private:
  std::shared_ptr<const Credentials> other_than(const Credentials* refused);

  std::function<Credentials()> ask_;
  std::shared_ptr<const Credentials> known_;
  double renew_at_ = 0;
  pid_t asking_process_ = 0;  // A child may inherit the mark of a thread that it does not have.
};

// The host program's way to sign in where the options name no key and no provider. `kind` is "gs"
// or "az", or "default" for only the provider that the user has set for all stores.
using FindCredentials = std::shared_ptr<CredentialSource> (*)(const std::string& kind,
                                                              const StorageOptions& options);
FRAZIL_EXPORT void set_host_credentials(FindCredentials find);
// Null if the host has none.
std::shared_ptr<CredentialSource> host_credentials(const std::string& kind,
                                                   const StorageOptions& options);

// The provider that the options have attached (see attachments.h), or null.
std::shared_ptr<CredentialSource> given_provider(const StorageOptions& options);

}  // namespace frazil
