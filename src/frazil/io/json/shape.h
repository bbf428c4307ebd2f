// A summary of the values seen at one path in JSON records, from which that path's type is
// inferred.
#pragma once

#include <unordered_map>

#include "frazil/io/text/temporal_text.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/text/json_parser.h"

namespace frazil::json {

// Objects whose keys are data, such as ids, would give a struct field for each key. So one path may
// have at most this many more distinct keys than its largest object has.
inline constexpr size_t kMaxOptionalKeys = 10'000;

class Shape {
 public:
  void add(const Value& value);
  void add(const Shape& later);

  // Values of mixed kinds are String, and so are integers that a float beside them would round.
  DataType type() const;
  // In the order of their first appearance.
  std::vector<Field> field_types() const;
  DateOrder date_order() const { return dates_.order(); }
  // Whether keys were dropped because of that limit: at this path, or for holds_, at any depth
  // below.
  bool has_too_many_keys() const {
    return fields_.size() > std::min(most_keys_ + kMaxOptionalKeys, kMaxFileColumns);
  }
  bool holds_too_many_keys() const;
  size_t leaf_count() const;

  // Null if there was none.
  const Shape* field(std::string_view name) const;
  const Shape* items() const { return items_.empty() ? nullptr : items_.data(); }

 private:
  void add_members(const Value& object);
  std::optional<size_t> place_field(std::string_view name);

  std::string name_;
  uint32_t kinds_ = 0;
  DateOrderEvidence dates_;
  size_t most_keys_ = 0;
  std::vector<Shape> items_;  // None or one.
  std::vector<Shape> fields_;
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace frazil::json
