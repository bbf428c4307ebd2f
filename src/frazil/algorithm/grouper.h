// Gives each distinct key a dense id, in order of first appearance. Shared by group_by, joins,
// `unique`, `over` and `is_in`.
//
// A key is one value from each of some columns, of any types and forms. Null is a value like any
// other, the two zeros are one, and so are all NaNs.
//
// Each worker needs a Lookup of its own. `find` may run on many threads at once; `insert` needs
// the grouper to itself.
#pragma once

#include "frazil/column/string_table.h"

namespace frazil {

class Grouper {
 public:
  // Scratch space, and a cache of the ids of a dictionary's values for the batches that share it.
  class Lookup {
   public:
    Lookup();
    Lookup(const Lookup&);  // A copy starts empty.
    Lookup& operator=(const Lookup&) = delete;
    ~Lookup();

   private:
    friend class Grouper;
    struct State;
    std::unique_ptr<State> state_;
  };

  explicit Grouper(std::span<const DataType> key_types, size_t expected_groups = 0);
  Grouper(Grouper&&) noexcept;
  Grouper& operator=(Grouper&&) noexcept;
  ~Grouper();

  size_t size() const;
  size_t byte_size() const;

  // Both fill one id for each of `rows` rows. `find` gives kNoId for a key never inserted.
  void insert(std::span<const Column> keys, size_t rows, uint32_t* ids);
  void find(std::span<const Column> keys, size_t rows, uint32_t* ids, Lookup& lookup) const;

  // The keys by id, one column for each key type. The grouper is unusable afterwards.
  std::vector<Column> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frazil
