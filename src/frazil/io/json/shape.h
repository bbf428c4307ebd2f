// A summary of the values seen at one path in JSON records, from which that path's type is
// inferred.
#pragma once

#include <unordered_map>

#include "frazil/io/text/temporal_text.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/text/json_parser.h"

namespace frazil::json {

// Objects whose keys are data, such as ids, would give a column or a field for each key. So records
// may have at most this many more distinct keys than the largest of them has.
inline constexpr size_t kMaxOptionalKeys = 10'000;
// Objects within records are a Map past either of these. Neither depends on the order of records.
inline constexpr size_t kMaxOptionalFields = 1'000;
inline constexpr size_t kMaxInferredFields = 10'000;

class Shape {
 public:
  void add(const Value& value);
  void add(const Shape& later);

  // Values of mixed kinds are String, and so are integers that a float beside them would round.
  DataType type() const;
  // In the order of their first appearance.
  std::vector<Field> field_types() const;
  DateOrder date_order() const { return dates_.order(); }
  // For the records themselves: whether keys were dropped because of that limit.
  bool has_too_many_keys() const {
    return fields_.size() > std::min(most_keys_ + kMaxOptionalKeys, kMaxFileColumns);
  }
  size_t leaf_count() const;

  // Null if there was none.
  const Shape* field(std::string_view name) const;
  const Shape* items() const { return items_.empty() ? nullptr : items_.data(); }

 private:
  void add_members(const Value& object);
  std::optional<size_t> place_field(std::string_view name);
  bool is_map() const;
  Shape map_values() const;
  // Keeps one shape for all values from now on, rather than one for each key.
  void merge_fields();

  bool is_nested_ = false;
  std::string name_;
  uint32_t kinds_ = 0;
  DateOrderEvidence dates_;
  size_t most_keys_ = 0;
  std::vector<Shape> items_;  // None or one.
  std::vector<Shape> fields_;
  std::vector<Shape> merged_fields_;  // None or one.
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace frazil::json
