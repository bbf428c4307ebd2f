// A sealed store, as something to scan. Its columns have no names.
#pragma once

#include "frazil/plan/source.h"
#include "frazil/store/batch_store.h"

namespace frazil {

std::shared_ptr<const Dataset> store_dataset(std::shared_ptr<const BatchStore> store);

// Cuts a store into morsels; see BatchStore::cut_into_runs.
std::vector<size_t> store_morsels(const BatchStore& store);

}  // namespace frazil
