#include "frazil/io/parquet/written_schema.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/type.h>

#include "frazil/arrow/arrow_export.h"
#include "frazil/arrow/arrow_import.h"
#include "frazil/column/uuid.h"
#include "frazil/io/arrow_adapters.h"
#include "frazil/io/sink_options.h"
#include "frazil/io/stored_types.h"

namespace frazil::parquet_io {
namespace {

std::shared_ptr<arrow::Schema> parse_message(const std::string& message) {
  arrow::io::BufferReader reader(arrow::Buffer::FromString(message));
  arrow::ipc::DictionaryMemo dictionaries;
  return unwrap(arrow::ipc::ReadSchema(&reader, &dictionaries));
}

std::string to_message(const arrow::Schema& schema) {
  return unwrap(arrow::ipc::SerializeSchema(schema, arrow_pool()))->ToString();
}

// Without what an Arrow type need not say: which categories it has, or that bytes are a UUID.
DataType in_outline(const DataType& type) {
  return map_leaf_types(type, Null, [](const DataType& leaf, const DataType&) {
    return leaf.has_categories() ? Categorical() : storage_type(leaf);
  });
}

void check_given(const arrow::Schema& given, const Schema& frame) {
  if (given.field_names() != frame.names()) {
    fail<SchemaError>("`arrow_schema` must have the names of the frame's columns, in their order");
  }
  for (size_t i = 0; i < frame.size(); ++i) {
    const arrow::Field& field = *given.fields()[i];
    Released<ArrowSchema> exported;
    check_arrow(arrow::ExportField(field, &exported));
    bool is_same = in_outline(import_field(exported).type) == in_outline(frame[i].type);
    // These are read as one of our types, but hold other numbers.
    for_each_leaf(exported, [&](const ArrowSchema& leaf) {
      is_same &= arrow_unit_factor(leaf.format) == 1 && std::string_view(leaf.format) != "tdm";
    });
    if (is_same) continue;
    fail<InvalidOperationError>(
        "`arrow_schema` has {} for column '{}', which is {}; cast the column, or change the schema",
        field.type()->ToString(), frame[i].name, frame[i].type.to_string());
  }
}

// Takes what is required, the sizes of bytes, and the metadata, from which Parquet has a field's
// id.
std::shared_ptr<arrow::Field> as_given(const arrow::Field& own, const arrow::Field& given,
                                       bool takes_names = false) {
  std::shared_ptr<arrow::DataType> type = own.type();
  arrow::FieldVector children = type->fields();
  for (int i = 0; i < std::min(type->num_fields(), given.type()->num_fields()); ++i) {
    children[i] = as_given(*children[i], *given.type()->field(i), takes_names);
  }
  switch (type->id()) {
    case arrow::Type::STRUCT: type = arrow::struct_(children); break;
    case arrow::Type::LARGE_LIST: type = arrow::large_list(children[0]); break;
    case arrow::Type::FIXED_SIZE_LIST:
      type = arrow::fixed_size_list(
          children[0], static_cast<const arrow::FixedSizeListType&>(*type).list_size());
      break;
    case arrow::Type::MAP: type = unwrap(arrow::MapType::Make(children[0])); break;
    default:
      if (const auto id = without_extension(*given.type()).id();
          id == arrow::Type::FIXED_SIZE_BINARY || id == arrow::Type::TIME64) {
        type = given.type();
      }
  }
  return arrow::field(takes_names ? given.name() : own.name(), type, given.nullable(),
                      given.metadata());
}

Nullability nullability_of(const arrow::Field& field) {
  Nullability result{field.name(), field.nullable()};
  for (const auto& child : without_extension(*field.type()).fields())
    result.children.push_back(nullability_of(*child));
  return result;
}

std::shared_ptr<arrow::Schema> stored_schema(const Schema& schema) {
  Released<ArrowSchema> exported;
  export_schema(schema, &exported);
  for_each_leaf(exported, [](ArrowSchema& leaf) {
    if (std::exchange(leaf.dictionary, nullptr) != nullptr) leaf.format = "vu";
    if (std::string_view(leaf.format).starts_with("_pl")) leaf.format = "w:16";
  });
  return unwrap(arrow::ImportSchema(&exported));
}

// Older readers know no string views.
std::string own_message(const Schema& schema) {
  std::vector<size_t> wide_leaves;
  std::string message = to_message(*stated_schema(schema, false, wide_leaves));
  widen_integers(message, SchemaIn::Message, wide_leaves);
  return message;
}

// libparquet cannot restore a dictionary of string views.
std::string given_message(const arrow::Schema& given) {
  Released<ArrowSchema> exported;
  check_arrow(arrow::ExportSchema(given, &exported));
  for_each_leaf(exported, [](ArrowSchema& leaf) {
    if (leaf.dictionary != nullptr && std::string_view(leaf.dictionary->format) == "vu")
      leaf.dictionary->format = "U";
  });
  return to_message(*unwrap(arrow::ImportSchema(&exported)));
}

}  // namespace

WrittenSchema written_schema(const Schema& frame, const std::optional<std::string>& given) {
  WrittenSchema written;
  for (const auto& [name, type] : frame) written.schema.add({name, with_placeholder_fields(type)});
  written.stored = stored_schema(written.schema);
  if (given) {
    const std::shared_ptr<arrow::Schema> wanted = parse_message(*given);
    check_given(*wanted, frame);
    arrow::FieldVector fields = written.stored->fields();
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i] = as_given(*fields[i], *wanted->fields()[i]);
    written.stored = arrow::schema(std::move(fields), wanted->metadata());
    written.message = given_message(*wanted);
  } else {
    written.message = own_message(written.schema);
  }
  for (const auto& field : written.stored->fields())
    written.nullability.push_back(nullability_of(*field));
  return written;
}

WrittenSchema table_file_schema(const Schema& frame, const std::string& given) {
  const std::shared_ptr<arrow::Schema> wanted = parse_message(given);
  WrittenSchema written;
  written.schema = frame;
  written.message = given_message(*wanted);
  arrow::FieldVector fields = stored_schema(frame)->fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const arrow::Field& field = *wanted->fields().at(i);
    // An error about a null names the column as the user knows it.
    written.nullability.push_back(nullability_of(*as_given(*fields[i], field)));
    fields[i] = as_given(*fields[i], field, true);
  }
  written.stored = arrow::schema(std::move(fields));
  return written;
}

}  // namespace frazil::parquet_io

namespace frazil {

std::string describe_arrow_schema(ArrowSchema* schema) {
  return parquet_io::to_message(*unwrap(arrow::ImportSchema(schema)));
}

}  // namespace frazil
