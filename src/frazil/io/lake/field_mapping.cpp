#include "frazil/io/lake/field_mapping.h"

#include <algorithm>
#include <numeric>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/io/scan/unite_schemas.h"

namespace frazil::lake {
namespace {

using parquet_io::FileLayout;
using parquet_io::StoredField;

std::vector<size_t> first_positions(size_t count) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

bool have_same_shape(const DataType& stored, const DataType& type) {
  if (!stored.is_nested() || !type.is_nested()) return false;
  return (stored.id() == TypeId::Struct) == (type.id() == TypeId::Struct);
}

// The promotions of both formats, and the ways in which writers spell one type.
bool widens_number(const DataType& stored, const DataType& type) {
  if (stored.is_integer()) {
    return type.is_integer() || type.is_decimal() ||
           (type == Float64 && stored.width() < type.width());
  }
  if (stored.is_float()) return type.is_float() && stored.width() < type.width();
  return stored.is_decimal() && type.is_decimal() && stored.scale() <= type.scale();
}

bool is_text_or_bytes(const DataType& type) { return type == String || type == Binary; }

// Both formats count from 1970 in UTC, whatever zone the file states. Digits beyond the table's
// unit are not a part of its values.
Column convert_timestamps(const Column& values, const DataType& type) {
  const TimeUnit unit = values.type() == Date ? type.time_unit() : values.type().time_unit();
  const Column naive =
      values.type() == Date ? conform(values, Datetime(unit)) : values.relabel(Datetime(unit));
  return conform(naive, Datetime(type.time_unit())).relabel(type);
}

// A placeholder if there is no such conversion.
Column convert_leaf(const Column& values, const DataType& type) {
  const DataType& stored = values.type();
  if (stored == type) return values;
  if (type.id() == TypeId::Datetime && (stored == Date || stored.id() == TypeId::Datetime)) {
    return convert_timestamps(values, type);
  }
  const bool is_respelled = (is_text_or_bytes(stored) && is_text_or_bytes(type)) ||
                            (stored.has_categories() && type == String);
  return is_respelled || widens_number(stored, type) ? cast_column(values, type) : Column();
}

}  // namespace

FieldMapping::FieldMapping(const LakeSchema& schema, const FileLayout& layout)
    : schema_(schema), matches_(schema.fields().size()) {
  const std::span columns(schema.fields().data(), schema.columns().size());
  const std::span stored(layout.fields.data(), layout.schema.size());
  const auto has_id = [](const StoredField& field) { return field.id.has_value(); };
  const auto has_no_name = [](const LakeField& field) { return field.stored_names.empty(); };
  if (std::ranges::none_of(stored, has_id) && std::ranges::all_of(columns, has_no_name)) {
    fail<ComputeError>(
        "its columns have no field ids, and the table has no name mapping "
        "('schema.name-mapping.default') that tells which is which");
  }
  match_fields(layout, first_positions(columns.size()), first_positions(stored.size()),
               {layout.schema.begin(), layout.schema.end()});
}

void FieldMapping::match_fields(const FileLayout& layout, std::span<const size_t> wanted,
                                std::span<const size_t> stored, std::span<const Field> named) {
  std::unordered_map<int32_t, size_t> by_id;
  std::unordered_map<std::string, size_t> by_name;
  std::unordered_map<std::string, size_t> by_small_name;
  for (size_t place = 0; place < named.size(); ++place) {
    if (const auto id = layout.fields[stored[place]].id) by_id.emplace(*id, place);
    by_name.emplace(named[place].name, place);
    if (schema_.ignores_case()) by_small_name.emplace(ascii_lower(named[place].name), place);
  }
  const auto find = [&](const LakeField& field) -> std::optional<size_t> {
    if (field.id && by_id.contains(*field.id)) return by_id[*field.id];
    for (const std::string& name : field.stored_names) {
      std::optional<size_t> place;
      if (by_name.contains(name)) {
        place = by_name[name];
      } else if (const auto found = by_small_name.find(ascii_lower(name));
                 found != by_small_name.end()) {
        place = found->second;
      }
      // With another id, it is a field that was dropped, and whose name was used again.
      if (place && (!field.id || !layout.fields[stored[*place]].id)) return place;
    }
    return std::nullopt;
  };
  for (const size_t field : wanted) {
    if (const auto place = find(schema_.fields()[field])) {
      match(layout, field, stored[*place], *place);
    }
  }
}

void FieldMapping::match(const FileLayout& layout, size_t field, size_t stored, size_t place,
                         bool is_map_entry) {
  const LakeField& wanted = schema_.fields()[field];
  const StoredField& found = layout.fields[stored];
  if (wanted.type.is_null()) return;
  const DataType& type = storage_type(wanted.type);
  const DataType& stored_type = storage_type(found.type);
  keeps_structs_ &= type.id() != TypeId::Struct || stored_type.id() == TypeId::Struct;
  if (have_same_shape(stored_type, type)) {
    if (type.id() != TypeId::Struct) {
      match(layout, wanted.parts[0], found.children[0], 0, type.id() == TypeId::Map);
    } else if (is_map_entry && stored_type.fields().size() == 2) {
      for (size_t part = 0; part < 2; ++part)
        match(layout, wanted.parts[part], found.children[part], part);
    } else {
      match_fields(layout, wanted.parts, found.children, stored_type.fields());
    }
  }
  bool is_unchanged = found.type == wanted.type;
  for (size_t part = 0; part < wanted.parts.size(); ++part) {
    const Match& inner = matches_[wanted.parts[part]];
    is_unchanged &= inner.is_unchanged && inner.place == part;
  }
  matches_[field] = {stored, place, is_unchanged};
}

Column FieldMapping::convert(size_t field, const Column& values) const {
  if (is_unchanged(field)) return values;
  const LakeField& wanted = schema_.fields()[field];
  if (values.type().is_null()) return Column::nulls(wanted.type, values.size());
  const Column plain = storage_of(values);
  const DataType& type = storage_type(wanted.type);
  Column converted;
  if (have_same_shape(plain.type(), type)) {
    converted = convert_nested(field, type, flatten(plain));
  } else if (!type.is_nested()) {
    converted = convert_leaf(plain, type);
  }
  if (!converted) {
    fail<SchemaError>("'{}' is {} in the table, but {} in the file", wanted.name,
                      wanted.type.to_string(), values.type().to_string());
  }
  return is_extension(wanted.type) ? to_extension(converted, wanted.type) : converted;
}

Column FieldMapping::convert_nested(size_t field, const DataType& type, const Column& flat) const {
  const std::vector<size_t>& parts = schema_.fields()[field].parts;
  const auto part_from = [&](size_t part, const auto& stored_values, size_t rows) {
    if (stored(part)) return flatten(convert(part, stored_values()));
    return flatten(Column::constant(schema_.fields()[part].initial_default, rows));
  };
  if (type.id() == TypeId::Struct) {
    std::vector<Column> fields;
    for (const size_t part : parts) {
      const Column values =
          part_from(part, [&] { return flat.fields()[matches_[part].place]; }, flat.size());
      fields.push_back(stored(part) ? values : values.keep_valid(flat.validity()));
    }
    return Column::of_structs(type, flat.size(), std::move(fields), flat.validity());
  }
  const bool is_array = flat.type().id() == TypeId::Array;
  const Column lists =
      trim_elements(is_array ? flatten(cast_column(flat, List(flat.type().inner()))) : flat);
  const Column& elements = lists.elements();
  return Column::of_lists(
      type, lists.buffer(),
      part_from(parts[0], [&] { return elements; }, elements.size()), lists.validity());
}

std::optional<MorselBounds> FieldMapping::convert(size_t field, const MorselBounds& bounds) const {
  if (is_unchanged(field)) return bounds;
  const DataType& stored = bounds.lower.type();
  const DataType& type = schema_.fields()[field].type;
  if (widens_number(stored, type)) {
    return MorselBounds{cast_column(bounds.lower, type, /*strict=*/false),
                        cast_column(bounds.upper, type, /*strict=*/false), bounds.null_count};
  }
  const bool is_relabelled = stored.id() == TypeId::Datetime && type.id() == TypeId::Datetime &&
                             stored.time_unit() == type.time_unit();
  if (!is_relabelled) return std::nullopt;
  return MorselBounds{bounds.lower.relabel(type), bounds.upper.relabel(type), bounds.null_count};
}

}  // namespace frazil::lake
