#include "frazil/fs/credentials.h"

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "frazil/fs/attachments.h"
#include "frazil/parallel/waiting.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

// In seconds. It covers a request's retries, and clocks that disagree.
constexpr double kRenewalMargin = 300;
constexpr size_t kMostSharedSources = 64;

std::atomic<FindCredentials> host_finder = nullptr;

std::mutex& credentials_mutex() {
  static auto& mutex = *new ForkSafeMutex;
  return mutex;
}

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

std::string Credentials::operator[](const std::string& name) const {
  const auto found = keys.find(name);
  return found == keys.end() ? "" : found->second;
}

std::shared_ptr<CredentialSource> CredentialSource::fixed(std::map<std::string, std::string> keys) {
  return std::make_shared<CredentialSource>([keys = std::move(keys)] { return Credentials{keys}; });
}

std::shared_ptr<CredentialSource> CredentialSource::shared(const std::string& name,
                                                           std::function<Credentials()> ask) {
  using Sources = std::map<std::string, std::shared_ptr<CredentialSource>>;
  static auto& sources = *new Sources;
  Sources dropped;
  const std::scoped_lock lock(credentials_mutex());
  if (sources.size() >= kMostSharedSources && !sources.contains(name)) dropped.swap(sources);
  auto& source = sources[name];
  if (!source) source = std::make_shared<CredentialSource>(std::move(ask));
  return source;
}

std::shared_ptr<const Credentials> CredentialSource::other_than(const Credentials* refused) {
  std::unique_lock lock(credentials_mutex());
  while (true) {
    if (known_ && known_.get() != refused && seconds_now() < renew_at_) return known_;
    if (asking_process_ != getpid()) break;
    lock.unlock();
    check_interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    lock.lock();
  }
  asking_process_ = getpid();
  lock.unlock();
  std::shared_ptr<const Credentials> fresh;
  try {
    fresh = std::make_shared<const Credentials>(ask_());
  } catch (...) {
    lock.lock();
    asking_process_ = 0;
    throw;
  }
  const double expiry = fresh->expiry.value_or(HUGE_VAL);
  lock.lock();
  asking_process_ = 0;
  renew_at_ = expiry - std::min(kRenewalMargin, (expiry - seconds_now()) / 2);
  return known_ = fresh;
}

void set_host_credentials(FindCredentials find) { host_finder = find; }

std::shared_ptr<CredentialSource> host_credentials(const std::string& kind,
                                                   const StorageOptions& options) {
  const FindCredentials find = host_finder;
  return find != nullptr ? find(kind, options) : nullptr;
}

std::shared_ptr<CredentialSource> given_provider(const StorageOptions& options) {
  const auto attachment = attachment_of(options);
  return attachment ? attachment->provider : nullptr;
}

}  // namespace frazil
