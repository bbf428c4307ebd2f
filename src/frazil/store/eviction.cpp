#include "frazil/store/eviction.h"

#include <unordered_map>

#include "frazil/context/query_context.h"
#include "frazil/memory/pressure.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/store/batch_store.h"

namespace frazil {
namespace {

struct Offers {
  ForkSafeMutex mutex;  // Held during an eviction, so that the store outlives it.
  std::unordered_map<BatchStore*, const QueryContext*> stores;
};

bool evict_a_batch();

// Never destroyed, since a query may still run during exit.
Offers& offers = *[] {
  relieve_pressure_with(evict_a_batch);
  return new Offers;
}();

// Only the query's own stores: freeing another's rows would not lower this one's account.
bool evict_a_batch() {
  QueryContext* query = QueryContext::current();
  const std::scoped_lock lock(offers.mutex);
  return std::ranges::any_of(offers.stores, [&](const auto& offer) {
    return offer.second == query && offer.first->evict_one(*query);
  });
}

}  // namespace

void offer_for_eviction(BatchStore& store, const QueryContext& query) {
  const std::scoped_lock lock(offers.mutex);
  offers.stores.emplace(&store, &query);
}

void withdraw_from_eviction(BatchStore& store) {
  const std::scoped_lock lock(offers.mutex);
  offers.stores.erase(&store);
}

}  // namespace frazil
