// Lets a query that is about to pass its limit send to disk the batches that its stores took in
// while memory was plentiful. Thread-safe.
#pragma once

namespace frazil {

class BatchStore;
class QueryContext;

// Call neither while holding the store's lock.
void offer_for_eviction(BatchStore& store, const QueryContext& query);
void withdraw_from_eviction(BatchStore& store);

}  // namespace frazil
