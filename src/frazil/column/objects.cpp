#include "frazil/column/objects.h"

#include <mutex>
#include <set>
#include <unordered_map>

#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/memory/account.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

// A stored value is a pool's number, followed by this many bits of index.
constexpr int kPoolIndexBits = 32;

struct Pools {
  struct Entry {
    std::shared_ptr<const ObjectPool> pool;
    size_t holders = 0;
  };

  Entry& at(uint32_t number) {
    const auto found = entries.find(number);
    if (found == entries.end()) fail<ComputeError>("an Object column has lost its objects");
    return found->second;
  }

  ForkSafeMutex mutex;
  std::unordered_map<uint32_t, Entry> entries;
  std::set<uint32_t> unheld;
  uint32_t next_number = 0;
};

Pools& pools() {
  static auto* const instance = new Pools;
  return *instance;
}

class PoolHolder {
 public:
  PoolHolder(Buffer values, std::set<uint32_t> numbers)
      : values_(std::move(values)), numbers_(std::move(numbers)) {
    const std::scoped_lock lock(pools().mutex);
    for (const uint32_t number : numbers_) pools().at(number);
    for (const uint32_t number : numbers_) {
      ++pools().at(number).holders;
      pools().unheld.erase(number);
    }
  }
  PoolHolder(const PoolHolder&) = delete;
  PoolHolder& operator=(const PoolHolder&) = delete;

  ~PoolHolder() {
    Pools& all = pools();
    // Destroyed after the lock is released.
    std::vector<std::shared_ptr<const ObjectPool>> released;
    const std::scoped_lock lock(all.mutex);
    for (const uint32_t number : numbers_) {
      if (--all.entries[number].holders == 0) all.unheld.insert(number);
    }
    if (running_queries().load() > 0) return;
    released.reserve(all.unheld.size());
    for (const uint32_t number : all.unheld) {
      released.push_back(std::move(all.entries.extract(number).mapped().pool));
    }
    all.unheld.clear();
  }

 private:
  Buffer values_;
  std::set<uint32_t> numbers_;
};

}  // namespace

const DataType& Object() {  // NOLINT(readability-identifier-naming)
  static const auto* const type = new DataType(Extension("frazil.object", UInt64));
  return *type;
}

bool is_object(const DataType& type) { return is_extension(type) && type == Object(); }

Column column_of_objects(std::shared_ptr<const ObjectPool> pool, size_t count,
                         const Bitmap& validity) {
  if (count == 0 || (validity && validity.count_set(count) == 0)) {
    return Column::nulls(Object(), count);
  }
  Vector<uint64_t> values(count);
  uint32_t number = 0;
  {
    const std::scoped_lock lock(pools().mutex);
    while (pools().entries.contains(pools().next_number)) ++pools().next_number;
    number = pools().next_number++;
    pools().entries[number].pool = std::move(pool);
  }
  for (size_t row = 0; row < count; ++row) values[row] = uint64_t{number} << kPoolIndexBits | row;
  return to_extension(Column::of_values(UInt64, values.release(), validity), Object());
}

PooledObject object_at(const Column& objects, size_t row) {
  const uint64_t value = objects.fields()[0].values<uint64_t>()[row];
  const std::scoped_lock lock(pools().mutex);
  return {pools().at(static_cast<uint32_t>(value >> kPoolIndexBits)).pool,
          static_cast<uint32_t>(value)};
}

Column holding_pools(const Column& storage) {
  std::set<uint32_t> numbers;
  for (size_t row = 0; row < storage.size(); ++row) {
    if (!storage.is_valid(row)) continue;
    numbers.insert(static_cast<uint32_t>(storage.values<uint64_t>()[row] >> kPoolIndexBits));
  }
  if (numbers.empty()) return storage;
  const Buffer& values = storage.buffer();
  auto holder = std::make_shared<const PoolHolder>(values, std::move(numbers));
  return Column::of_values(UInt64, Buffer::borrow(values.data(), values.size(), std::move(holder)),
                           storage.validity());
}

}  // namespace frazil
