// The labels behind the codes of a Categorical or an Enum.
//
// A Categorical's set only grows and an Enum's is frozen, so a code never changes its meaning, and
// columns of equal type have comparable codes. Codes never leave the process. Thread-safe.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

class FRAZIL_EXPORT Categories {
 public:
  // The process's set with this identity, which lives as long as something refers to it.
  // `physical` is the unsigned type that users see the codes as, and limits their number.
  static std::shared_ptr<Categories> named(const std::string& name,
                                           const std::string& name_space = {},
                                           TypeId physical = TypeId::UInt32);
  static std::shared_ptr<Categories> frozen(const std::vector<std::string>& labels);
  ~Categories();

  const std::string& name() const { return name_; }
  const std::string& name_space() const { return name_space_; }
  TypeId physical() const { return physical_; }
  bool same_codes_as(const Categories& other) const;

  // The labels so far, as a flat String column indexed by code. It stays the same column (see
  // Column::is) until a label is added.
  Column labels() const;

  // The UInt32 codes of a String column in any form. A label that is new is added, or gives null
  // if the set is frozen or `add` is false.
  Column encode(const Column& strings, bool add = true);

 private:
  struct Dictionary;

  Categories();
  Column encode_flat(const Column& strings, bool add);

  std::string name_;
  std::string name_space_;
  TypeId physical_ = TypeId::UInt32;
  bool frozen_ = false;
  // Frozen sets that were found equal share this, since types are compared for every batch.
  mutable std::atomic<uint64_t> equality_class_;
  std::unique_ptr<Dictionary> dictionary_;
};

// A Categorical or Enum column as its labels, a String column. No string is copied.
FRAZIL_EXPORT Column decode_categories(const Column& codes);

}  // namespace frazil
