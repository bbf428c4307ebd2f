#include "frazil/io/json/shape.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "frazil/column/exact_number.h"

namespace frazil::json {
namespace {

enum Seen : uint8_t {
  kBoolean = 1,
  kInteger = 2,
  kWide = 4,
  kFloat = 8,
  kText = 16,
  kList = 32,
  kObject = 64,
  kRoundsAsFloat = 128,  // It goes with an integer.
};

uint32_t integer_kind(std::string_view digits) {
  if (digits.size() <= std::numeric_limits<double>::digits10) return kInteger;
  const bool survives = integer_survives_as_float(digits, Float64);
  int128_t wide = 0;
  if (std::from_chars(digits.begin(), digits.end(), wide).ec != std::errc())
    return survives ? kFloat : kText;
  const uint32_t kind = wide == static_cast<int64_t>(wide) ? kInteger : kWide;
  return survives ? kind : kind | kRoundsAsFloat;
}

bool may_start_with_day(std::string_view text) {
  const auto is_mark = [](char character) { return character >= '-' && character <= '/'; };
  return text.size() >= 8 && (is_mark(text[1]) || is_mark(text[2]));
}

}  // namespace

void Shape::add(const Value& value) {
  switch (value.kind) {
    case Value::Kind::Null: break;
    case Value::Kind::Boolean: kinds_ |= kBoolean; break;
    case Value::Kind::Integer: kinds_ |= integer_kind(value.text); break;
    case Value::Kind::Float: kinds_ |= kFloat; break;
    case Value::Kind::String:
      kinds_ |= kText;
      if (!may_start_with_day(value.text)) break;
      if (const std::optional<TemporalText> date = parse_temporal(value.text)) dates_.add(*date);
      break;
    case Value::Kind::Array:
      kinds_ |= kList;
      items_.resize(1);
      items_[0].is_nested_ = true;
      for (const Value* item = value.first(); item != value.next(); item = item->next())
        items_[0].add(*item);
      break;
    case Value::Kind::Object: kinds_ |= kObject; add_members(value);
  }
}

// Keys mostly come in the order in which they came before.
void Shape::add_members(const Value& object) {
  size_t next = 0;
  size_t count = 0;
  for (const Value* key = object.first(); key != object.next(); key = key[1].next()) {
    if (!merged_fields_.empty()) {
      merged_fields_[0].add(key[1]);
      continue;
    }
    if (++count > most_keys_ && !has_too_many_keys()) most_keys_ = count;
    if (next == fields_.size() || fields_[next].name_ != key->text) {
      const std::optional<size_t> place = place_field(key->text);
      if (!place) continue;
      next = *place;
    }
    fields_[next++].add(key[1]);
    if (is_nested_ && fields_.size() > kMaxInferredFields) merge_fields();
  }
}

std::optional<size_t> Shape::place_field(std::string_view name) {
  if (!is_nested_ && has_too_many_keys()) return std::nullopt;
  const auto [entry, is_new] = positions_.try_emplace(std::string(name), fields_.size());
  if (is_new) {
    fields_.emplace_back().name_ = name;
    fields_.back().is_nested_ = true;
  }
  return entry->second;
}

void Shape::add(const Shape& later) {
  kinds_ |= later.kinds_;
  dates_.add(later.dates_);
  if (!has_too_many_keys()) most_keys_ = std::max(most_keys_, later.most_keys_);
  if (!later.items_.empty()) {
    items_.resize(1);
    items_[0].is_nested_ = true;
    items_[0].add(later.items_[0]);
  }
  if (!merged_fields_.empty() || !later.merged_fields_.empty()) {
    merge_fields();
    merged_fields_[0].add(later.map_values());
    return;
  }
  for (const Shape& field : later.fields_) {
    if (const std::optional<size_t> place = place_field(field.name_)) fields_[*place].add(field);
  }
  if (is_nested_ && fields_.size() > kMaxInferredFields) merge_fields();
  // Keys that the other shape dropped for the limit stay missing.
  if (later.has_too_many_keys()) most_keys_ = 0;
}

bool Shape::is_map() const {
  return !merged_fields_.empty() || fields_.size() > most_keys_ + kMaxOptionalFields;
}

Shape Shape::map_values() const {
  if (!merged_fields_.empty()) return merged_fields_[0];
  Shape values;
  values.is_nested_ = true;
  for (const Shape& field : fields_) values.add(field);
  return values;
}

void Shape::merge_fields() {
  if (!merged_fields_.empty()) return;
  Shape values = map_values();
  merged_fields_.push_back(std::move(values));
  fields_ = {};
  positions_ = {};
}

size_t Shape::leaf_count() const {
  if (is_nested_ && is_map()) return 1 + map_values().leaf_count();
  size_t count = items_.empty() ? 0 : items_[0].leaf_count();
  for (const Shape& field : fields_) count += field.leaf_count();
  return std::max<size_t>(count, 1);
}

const Shape* Shape::field(std::string_view name) const {
  const auto found = positions_.find(std::string(name));
  return found == positions_.end() ? nullptr : &fields_[found->second];
}

std::vector<Field> Shape::field_types() const {
  std::vector<Field> types;
  types.reserve(fields_.size());
  for (const Shape& field : fields_) types.push_back({field.name_, field.type()});
  return types;
}

DataType Shape::type() const {
  const uint32_t kinds = kinds_ & ~uint32_t{kRoundsAsFloat};
  switch (kinds) {
    case 0: return Null;
    case kBoolean: return Boolean;
    case kInteger: return Int64;
    case kList: return List(items_[0].type());
    case kObject: return is_map() ? Map(String, map_values().type()) : Struct(field_types());
    default:
      if ((kinds & ~(kInteger | kWide | kFloat)) != 0) return String;
      if ((kinds & kFloat) == 0) return Int128;
      return kinds == kinds_ ? Float64 : String;
  }
}

}  // namespace frazil::json
