#include "frazil/column/heap_copies.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "frazil/platform/fork_safe_mutex.h"

#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"

namespace frazil {
namespace {

// Only heaps that are read again and again matter, and a query has few of those at a time.
struct CopyLedger {
  struct Entry {
    std::weak_ptr<const Heaps> heaps;
    size_t copied_bytes = 0;
    size_t last_use = 0;
  };

  ForkSafeMutex mutex;
  std::array<Entry, 64> entries;
  size_t uses = 0;
};

// Made as the library loads, when no other mutex is held, and never destroyed.
CopyLedger& copy_ledger = *new CopyLedger;

}  // namespace

bool may_share_all_strings() {
  const QueryContext* query = QueryContext::current();
  return query != nullptr && query->reads_only_tables && !should_spill();
}

bool is_worth_copying(const std::shared_ptr<const Heaps>& heaps, size_t bytes) {
  size_t held = 0;
  for (const Buffer& heap : *heaps) held += heap.size();
  const std::scoped_lock lock(copy_ledger.mutex);
  auto* entry = std::ranges::find_if(copy_ledger.entries, [&](const CopyLedger::Entry& known) {
    return !known.heaps.owner_before(heaps) && !heaps.owner_before(known.heaps);
  });
  if (entry == copy_ledger.entries.end()) {
    entry = std::ranges::min_element(copy_ledger.entries, {}, &CopyLedger::Entry::last_use);
    *entry = {heaps};
  }
  entry->last_use = ++copy_ledger.uses;
  entry->copied_bytes += bytes;
  return entry->copied_bytes <= held;
}

}  // namespace frazil
