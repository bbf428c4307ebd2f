#include "frazil/io/parquet/levels.h"

#include "frazil/base/check.h"
#include "frazil/column/categories.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"

namespace frazil::parquet_io {
namespace {

constexpr uint32_t kAbsent = UINT32_MAX;

struct Entry {
  uint32_t row;  // Or kAbsent.
  uint16_t definition;
  uint16_t repetition;
};

[[noreturn]] void fail_required(const Nullability& part) {
  fail<SchemaError>(
      "'{}' has a null, which its field in `arrow_schema` does not allow, or which is a map's key",
      part.name);
}

Column stored_values(const Column& values) {
  return flatten(values.type().has_categories() ? decode_categories(flatten(values)) : values);
}

LeafPiece to_leaf(const Column& column, std::span<const Entry> entries) {
  Vector<uint32_t> rows;
  Vector<uint32_t> definitions;
  Vector<uint32_t> repetitions;
  for (const Entry entry : entries) {
    if (entry.row != kAbsent) rows.push_back(entry.row);
    definitions.push_back(entry.definition);
    repetitions.push_back(entry.repetition);
  }
  return {entries.size(),
          stored_values(take(column, std::move(rows))),
          {},
          std::move(definitions),
          std::move(repetitions)};
}

Vector<Entry> enter_lists(const Column& lists, std::span<const Entry> entries, uint16_t depth) {
  if (lists.elements().size() > kMaxColumnRows) {
    fail<ComputeError>("the lists of one batch have more than {} elements", kMaxColumnRows);
  }
  Vector<Entry> elements;
  for (const Entry entry : entries) {
    const size_t first = entry.row == kAbsent ? 0 : lists.element_offset(entry.row);
    const size_t end = entry.row == kAbsent ? 0 : lists.element_offset(entry.row + 1);
    if (first == end) elements.push_back({kAbsent, entry.definition, entry.repetition});
    for (size_t i = first; i < end; ++i) {
      elements.push_back({static_cast<uint32_t>(i), static_cast<uint16_t>(entry.definition + 1),
                          i == first ? entry.repetition : depth});
    }
  }
  return elements;
}

void add_leaves(const Column& column, std::span<const Entry> above, uint16_t depth,
                const Nullability& part, std::vector<LeafPiece>& leaves) {
  if (is_extension(column.type())) {
    return add_leaves(storage_of(column), above, depth, part, leaves);
  }
  Vector<Entry> entries;
  entries.append(above);
  for (Entry& entry : entries) {
    if (entry.row == kAbsent) continue;
    if (column.is_valid(entry.row)) {
      entry.definition += part.is_optional ? 1 : 0;
    } else if (part.is_optional) {
      entry.row = kAbsent;
    } else {
      fail_required(part);
    }
  }
  const DataType& type = column.type();
  if (!type.is_nested()) {
    leaves.push_back(to_leaf(column, entries));
  } else if (type.id() == TypeId::Struct) {
    for (size_t i = 0; i < column.fields().size(); ++i)
      add_leaves(column.fields()[i], entries, depth, part.children[i], leaves);
  } else {
    // A map's entries are a struct that is required.
    const Vector<Entry> inner = enter_lists(column, entries, ++depth);
    add_leaves(column.elements(), inner, depth, part.children[0], leaves);
  }
}

}  // namespace

std::vector<LeafPiece> split_into_leaves(const Column& column, const Nullability& nullability) {
  if (is_extension(column.type())) return split_into_leaves(storage_of(column), nullability);
  if (!column.type().is_nested()) {
    if (column.null_count() == 0) return {{column.size(), stored_values(column)}};
    if (!nullability.is_optional) fail_required(nullability);
    const Indices valid = Indices::of_set_bits(column.validity(), column.size());
    return {{column.size(), stored_values(take(column, valid)), column.validity()}};
  }
  Vector<Entry> entries(column.size());
  for (uint32_t row = 0; row < entries.size(); ++row) entries[row] = {row, 0, 0};
  std::vector<LeafPiece> leaves;
  add_leaves(column, entries, 0, nullability, leaves);
  return leaves;
}

}  // namespace frazil::parquet_io
