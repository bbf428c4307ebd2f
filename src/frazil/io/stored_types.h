// How Parquet and IPC files store the types that the Arrow library lacks.
//
// 128-bit integers are stored as Polars stores them: under an Arrow integer type so wide that the
// library refuses it, so it is shown a narrower one. In Parquet they are sixteen little-endian
// bytes, categories are their labels, and the footer has the Arrow schema that restores both.
#pragma once

#include <functional>

#include "frazil/arrow/arrow_abi.h"
#include "frazil/column/column.h"

namespace frazil {

// Applies `convert` to each leaf (non-nested) column within a flat column, in schema order.
Column map_leaves(const Column& column, const std::function<Column(const Column&)>& convert);

// Parquet has no empty groups, so a Struct without fields is stored with one placeholder field of
// nulls.
DataType with_placeholder_fields(const DataType& type);
DataType without_placeholder_fields(const DataType& type);

// Applies `convert` to each type that Parquet stores as one leaf, in schema order. It also gets the
// type at the same place in `other`, with fields matched by name, or else Null.
DataType map_leaf_types(
    const DataType& type, const DataType& other,
    const std::function<DataType(const DataType& leaf, const DataType& other)>& convert);

// Turns the Binary leaves into UUIDs where `is_uuid`, which is indexed by leaf number, is true.
DataType with_uuids(const DataType& type, const std::vector<bool>& is_uuid);

// Visits the fields that have no children, in their order.
void for_each_leaf(ArrowSchema& schema, const std::function<void(ArrowSchema&)>& visit);

struct WideInteger {
  size_t leaf;
  bool is_signed;
};

enum class SchemaIn : uint8_t { Message, Footer };  // Of Arrow IPC.

struct SchemaOutline {
  size_t leaves = 0;
  std::vector<int64_t> dictionary_ids;  // Parents first.
};
SchemaOutline outline_schema(std::string_view bytes, SchemaIn place);

// Makes the schema's 128-bit integers 64-bit ones, and returns where they were.
std::vector<WideInteger> narrow_integers(std::string& bytes, SchemaIn place);
// Makes the integers at `leaves` 128 bits wide.
void widen_integers(std::string& bytes, SchemaIn place, std::span<const size_t> leaves);

}  // namespace frazil
