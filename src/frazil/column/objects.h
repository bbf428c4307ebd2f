// The Object type: values that belong to the host language, which the engine only moves.
//
// It is an extension type whose UInt64 storage names a pool and a place in it. A flat column keeps
// the pools of its rows alive. A running query may also have rows in spill files and accumulators,
// so a pool is freed only when no column holds it and no query runs. Thread-safe.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

struct PooledObject;

// The objects that one column was built from. Any thread may call or destroy it, holding no lock.
class FRAZIL_EXPORT ObjectPool {
 public:
  virtual ~ObjectPool() = default;
  virtual std::string text(size_t index) const = 0;
  virtual bool equals(size_t index, const PooledObject& other) const = 0;
  // The same for equal objects, in all pools. Throws for an object that cannot be a key.
  virtual uint64_t key(size_t index) const = 0;
};

FRAZIL_EXPORT const DataType& Object();  // NOLINT(readability-identifier-naming): Python's name
FRAZIL_EXPORT bool is_object(const DataType& type);

// A row for each of the pool's first `count` objects.
FRAZIL_EXPORT Column column_of_objects(std::shared_ptr<const ObjectPool> pool, size_t count,
                                       const Bitmap& validity);

struct PooledObject {
  std::shared_ptr<const ObjectPool> pool;
  size_t index;
};

// For a valid row of a flat column.
FRAZIL_EXPORT PooledObject object_at(const Column& objects, size_t row);

// For Column::of_structs: the same flat storage, in a buffer that keeps its pools alive.
Column holding_pools(const Column& storage);

}  // namespace frazil
