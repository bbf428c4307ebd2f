// Writes an object for each row. What JSON has no type for is written as a string, and a float
// that is not finite as null.
#include <array>
#include <cmath>

#include "frazil/column/categories.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/extension.h"
#include "frazil/column/gather.h"
#include "frazil/column/json_text.h"
#include "frazil/column/objects.h"
#include "frazil/column/type_parts.h"
#include "frazil/column/value_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/scalar/zone_clock.h"
#include "frazil/io/formats.h"
#include "frazil/io/text/text_format.h"
#include "frazil/text/number_text.h"

namespace frazil::json {
namespace {

// Appends a row's value.
using Speller = std::function<void(size_t row, std::string& out)>;

Speller speller_for(const Column& column);

template <typename T, typename Append>
Speller each_value(const Column& column, Append append) {
  return [column, append](size_t row, std::string& out) mutable {
    column.is_valid(row) ? append(out, column.values<T>()[row]) : void(out += "null");
  };
}

template <typename T, typename Append>
Speller each_quoted(const Column& column, Append append) {
  return each_value<T>(column, [append](std::string& out, T value) mutable {
    append(out += '"', value);
    out += '"';
  });
}

template <typename Append>
Speller each_row(const Column& column, Append append) {
  return [column, append](size_t row, std::string& out) {
    column.is_valid(row) ? append(column, row, out) : void(out += "null");
  };
}

template <typename T>
void append_number(std::string& out, T value) {
  std::array<char, kMaxNumberBytes> text;  // NOLINT(*-member-init)
  if constexpr (std::is_floating_point_v<T>) {
    if (!std::isfinite(value)) {
      out += "null";
    } else if constexpr (std::is_same_v<T, double>) {
      out.append(text.data(), write_float(text.data(), value) - text.data());
    } else {
      append_float(out, value);
    }
  } else if constexpr (sizeof(T) < 8 || std::is_same_v<T, int64_t>) {
    out.append(text.data(), write_integer(text.data(), value) - text.data());
  } else {
    append_integer(out, value);
  }
}

Speller object_speller(std::span<const Field> fields, std::span<const Column> columns) {
  std::vector<std::pair<std::string, Speller>> members;
  for (size_t i = 0; i < fields.size(); ++i) {
    std::string key = i == 0 ? "" : ",";
    append_json_string(key, fields[i].name);
    members.emplace_back(key + ":", speller_for(columns[i]));
  }
  return [members = std::move(members)](size_t row, std::string& out) {
    out += '{';
    for (const auto& [key, value] : members) value(row, out += key);
    out += '}';
  };
}

Speller entry_speller(const Column& entries) {
  return [key = speller_for(entries.fields()[0]), value = speller_for(entries.fields()[1])](
             size_t row, std::string& out) {
    std::string name;
    key(row, name);
    name.starts_with('"') ? void(out += name) : append_json_string(out, name);
    value(row, out += ':');
  };
}

Speller nested_speller(const Column& column) {
  const DataType& type = column.type();
  if (type.id() == TypeId::Struct) {
    return each_row(column, [object = object_speller(type.fields(), column.fields())](
                                const Column&, size_t row, std::string& out) { object(row, out); });
  }
  const bool is_map = type.id() == TypeId::Map;
  const Column own = trim_elements(column);
  return each_row(
      own, [is_map, item = is_map ? entry_speller(own.elements()) : speller_for(own.elements())](
               const Column& lists, size_t row, std::string& out) {
        out += is_map ? '{' : '[';
        const size_t first = lists.element_offset(row);
        for (size_t i = first; i < lists.element_offset(row + 1); ++i)
          item(i, i > first ? out += ',' : out);
        out += is_map ? '}' : ']';
      });
}

Speller datetime_speller(const Column& column) {
  return each_quoted<int64_t>(column, [type = column.type(), clock = ZoneClock(column.type())](
                                          std::string& out, int64_t ticks) mutable {
    const bool has_zone = !type.time_zone().empty();
    const int32_t offset = has_zone ? clock.offset_in_whole_minutes_at(ticks) : 0;
    append_datetime(out, ticks, type.time_unit(), kShortestFraction, offset);
    if (!has_zone) return;
    out[out.rfind(' ')] = 'T';
    append_utc_offset(out, offset);
  });
}

Speller speller_for(const Column& column) {
  const DataType& type = column.type();
  if (is_object(type)) fail<ComputeError>("cannot write 'Object' datatype to JSON");
  if (is_extension(type)) return speller_for(storage_of(column));
  if (type.is_nested()) return nested_speller(column);
  if (type.has_categories()) return speller_for(flatten(decode_categories(column)));
  switch (type.id()) {
    case TypeId::Null:
    case TypeId::Boolean:
      return each_row(column, [](const Column& bits, size_t row, std::string& out) {
        out += bits.bits()[row] ? "true" : "false";
      });
    case TypeId::String:
      return each_row(column, [](const Column& strings, size_t row, std::string& out) {
        append_json_string(out, strings.string_at(row));
      });
    case TypeId::Float16: return speller_for(flatten(cast_column(column, Float32)));
    case TypeId::Decimal:
      return each_quoted<int128_t>(column,
                                   [scale = type.scale()](std::string& out, int128_t value) {
                                     append_decimal(out, value, scale);
                                   });
    case TypeId::Date: return each_quoted<int32_t>(column, append_date);
    case TypeId::Time:
      return each_quoted<int64_t>(column, [](std::string& out, int64_t value) {
        append_time(out, value, kShortestFraction);
      });
    case TypeId::Datetime: return datetime_speller(column);
    case TypeId::Duration:
      return each_quoted<int64_t>(column,
                                  [unit = type.time_unit()](std::string& out, int64_t ticks) {
                                    append_json_duration(out, ticks, unit);
                                  });
    default:
      return dispatch_number(
          type.storage(), [&]<typename T>(T) { return each_value<T>(column, append_number<T>); });
  }
}

// What an object takes for its keys, its punctuation and a null in each field.
size_t markup_bytes(std::span<const Field> fields) {
  constexpr size_t kAroundKey = std::string_view(R"("":null,)").size();
  size_t bytes = 0;
  for (const auto& [name, type] : fields) {
    bytes +=
        name.size() + kAroundKey + (type.id() == TypeId::Struct ? markup_bytes(type.fields()) : 0);
  }
  return bytes;
}

TextEncoder make_encoder(const Schema& schema, bool is_array) {
  for (const auto& [name, type] : schema) {
    if (!has_part(type, [](const DataType& part) { return part == Binary; })) continue;
    fail<ComputeError>("column '{}' is {}, and JSON cannot hold bytes; encode them as text", name,
                       type.to_string());
  }
  const auto encode = [fields = std::vector(schema.begin(), schema.end()), is_array](
                          const Batch& batch, bool is_first) {
    const Speller object = object_speller(fields, batch.columns);
    Vector<char> text;
    std::string line;
    for (size_t row = 0; row < batch.rows; ++row) {
      line.clear();
      if (is_array && (row > 0 || !is_first)) line += ',';
      object(row, line);
      text.append(is_array ? line : line += '\n');
    }
    return text.release();
  };
  return {is_array ? "[" : "", is_array ? "]" : "", encode,
          markup_bytes(std::span(schema.begin(), schema.end()))};
}

}  // namespace
}  // namespace frazil::json

namespace frazil {

std::shared_ptr<const OutputFormat> json_format(JsonLayout layout, const TextCompression& options) {
  const bool is_array = layout == JsonLayout::Array;
  return text_format(is_array ? ".json" : ".jsonl", options, [is_array](const Schema& schema) {
    return json::make_encoder(schema, is_array);
  });
}

}  // namespace frazil
