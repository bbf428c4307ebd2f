#include "frazil/memory/account.h"

#include <utility>

namespace frazil {
namespace {

thread_local MemoryAccount* installed_account = nullptr;
thread_local MemoryFigures* installed_figures = nullptr;

size_t (*limit_outside_queries)() = nullptr;

}  // namespace

MemoryAccount* MemoryAccount::current() { return installed_account; }
MemoryAccount* MemoryAccount::install(MemoryAccount* account) {
  return std::exchange(installed_account, account);
}

MemoryFigures* MemoryFigures::current() { return installed_figures; }
MemoryFigures* MemoryFigures::install(MemoryFigures* figures) {
  return std::exchange(installed_figures, figures);
}

void MemoryFigures::note_held_bytes() {
  const size_t held = installed_account != nullptr ? installed_account->held_bytes() : 0;
  for (size_t seen = peak_bytes; seen < held && !peak_bytes.compare_exchange_weak(seen, held);) {
  }
}

size_t process_memory_limit() {
  if (installed_account != nullptr) return installed_account->process_limit;
  return limit_outside_queries != nullptr ? limit_outside_queries() : SIZE_MAX;
}

void ask_for_process_limit_with(size_t (*limit)()) { limit_outside_queries = limit; }

std::atomic<size_t>& running_queries() {
  static std::atomic<size_t> count{0};
  return count;
}

std::atomic<size_t>& resting_bytes() {
  static std::atomic<size_t> bytes{0};
  return bytes;
}

}  // namespace frazil
