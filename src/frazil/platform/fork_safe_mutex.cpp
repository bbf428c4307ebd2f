#include "frazil/platform/fork_safe_mutex.h"

#include <pthread.h>

#include <thread>
#include <unordered_set>

namespace frazil {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_set<std::mutex*> members;
};

Registry& registry();

// Takes all or none, since other threads may nest the members in any order.
bool try_lock_members() {
  const auto& members = registry().members;
  for (auto next = members.begin(); next != members.end(); ++next) {
    if ((*next)->try_lock()) continue;
    for (auto held = members.begin(); held != next; ++held) (*held)->unlock();
    return false;
  }
  return true;
}

void before_fork() {
  registry().mutex.lock();
  while (!try_lock_members()) std::this_thread::yield();
}

void after_fork() {
  for (std::mutex* member : registry().members) member->unlock();
  registry().mutex.unlock();
}

Registry& registry() {
  static Registry& instance = *[] {
    pthread_atfork(before_fork, after_fork, after_fork);
    return new Registry;
  }();
  return instance;
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(registry().mutex);
  registry().members.insert(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(registry().mutex);
  registry().members.erase(this);
}

}  // namespace frazil
