#include "frazil/function/cast.h"
#include "frazil/column/uuid.h"

#include <algorithm>

#include "frazil/column/categories.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/float_program.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

bool is_number(const DataType& type) { return type.is_numeric() || type == Boolean; }

// The same lists, with no element that belongs to a null row or to none.
Column without_hidden_elements(const Column& lists) {
  const size_t rows = lists.size();
  if (lists.type().storage() == Storage::Array) {
    if (!lists.validity()) return lists;
    const size_t width = lists.type().array_size();
    const Bitmap visible =
        Bitmap::from_test(rows * width, [&](size_t i) { return lists.validity()[i / width]; });
    return Column::of_arrays(lists.type(), rows, lists.elements().keep_valid(visible),
                             lists.validity());
  }
  if (!lists.validity()) return trim_elements(lists);
  return rows == 0 ? Column::empty(lists.type()) : gather(lists, Indices::range(0, rows));
}

// The elements of tight lists, `width` for each row, with nulls in place of a null row's.
Column elements_by_width(const Column& lists, size_t width) {
  Vector<uint32_t> positions(lists.size() * width, 0);
  for (size_t row = 0; row < lists.size(); ++row) {
    if (!lists.is_valid(row)) continue;
    const size_t first = lists.element_offset(row);
    if (const size_t length = lists.element_offset(row + 1) - first; length != width) {
      fail<ComputeError>("not all elements have the specified width {}: one has {}", width, length);
    }
    for (size_t i = 0; i < width; ++i) positions[row * width + i] = first + i;
  }
  if (!lists.validity()) return lists.elements();
  const Bitmap valid =
      Bitmap::from_test(positions.size(), [&](size_t i) { return lists.validity()[i / width]; });
  return gather(lists.elements(), std::move(positions), valid);
}

Column encode(const Column& strings, const DataType& to) {
  return to.categories()->encode(strings).relabel(to);
}

// Plans casts. In the conversions that it returns, `partial` means that they may throw.
struct CastPlanner {
  bool strict = true;
  bool wrap = false;
  std::string column_name = {};

  Conversion plan(const DataType& from, const DataType& to) const {
    if (from == to) return relabelling(to);
    if (from.is_null()) return {[to](const Column& in) { return Column::nulls(to, in.size()); }};
    if (is_extension(from) || is_extension(to)) return with_extension(from, to);
    if (to.id() == TypeId::Struct) return to_struct(from, to);
    if (to.is_nested() && from.is_nested() && from.id() != TypeId::Struct)
      return of_lists(from, to);
    const std::optional<Conversion> conversion = lenient(from, to);
    if (!conversion) refuse(from, to);
    if (!conversion->partial) return *conversion;
    if (!strict && !(from == Binary && to == String)) return {conversion->run};
    return {[*this, run = conversion->run](const Column& in) { return checked(in, run(in)); },
            true};
  }

  Conversion with_extension(const DataType& from, const DataType& to) const {
    if (is_uuid(from)) return Conversion{storage_of}.then(plan(Binary, to));
    if (is_extension(from)) {
      fail<ComputeError>("cannot cast {} to {}", from.to_string(), to.to_string());
    }
    if (class_of(to) == kObjectClass) refuse(from, to);
    return plan(from, storage_type(to)).then({[to](const Column& in) {
      return to_extension(in, to);
    }});
  }

  [[noreturn]] static void refuse(const DataType& from, const DataType& to) {
    std::string message =
        fmt::format("casting from {} to {} not supported", from.to_string(), to.to_string());
    if (from == String && to.is_temporal()) {
      message += ": use `str.to_date`, `str.to_datetime` or `str.to_time`";
    } else if (from.id() == TypeId::Array && to.id() == TypeId::Array) {
      message += ": cannot cast Array to a different width";
    } else if (from.id() == TypeId::Struct && to.id() == TypeId::Struct) {
      message += ": a strict cast drops no field";
    }
    const bool is_plain_number = from.is_integer() || from.is_float();
    if (from.has_categories() || (is_plain_number && to.has_categories())) {
      throw ComputeError(message);
    }
    throw InvalidOperationError(message);
  }

  Column checked(const Column& input, Column output) const {
    const auto row = first_lost_row({&input, 1}, output);
    if (!row) return output;
    const std::string message = fmt::format(
        "conversion from `{}` to `{}` failed{} for value {}", input.type().short_name(),
        output.type().short_name(), column_name.empty() ? "" : " in column '" + column_name + "'",
        format_value(input, *row));
    if (input.type() == Binary && output.type() == String)
      fail<ComputeError>("invalid utf8: {}", message);
    throw InvalidOperationError(message);
  }

  std::optional<Conversion> lenient(const DataType& from, const DataType& to) const {
    if (to == String) return conversion_to_text(from);
    if (to.has_categories() && (from == String || from.has_categories())) {
      const auto run = [to](const Column& in) {
        return encode(in.type() == String ? in : decode_categories(in), to);
      };
      return Conversion{run,
                        to.id() == TypeId::Enum || to.categories()->physical() != TypeId::UInt32};
    }
    if (from.is_nested() || to.is_nested() || from.has_categories() || to.has_categories()) {
      return std::nullopt;
    }
    if (to.is_null()) {
      return Conversion{[](const Column& in) { return Column::nulls(Null, in.size()); }, true};
    }
    if (from == String) return conversion_from_text(to);
    if (to == Binary && is_number(from) && !from.is_decimal()) {
      return Conversion{
          [from](const Column& in) { return cast_column(in, String).relabel(Binary); }};
    }
    if (is_number(from) && is_number(to) && !(from == Boolean && to.is_decimal())) {
      return number_conversion(from, to, wrap);
    }
    return from.is_temporal() || to.is_temporal() ? temporal_conversion(from, to, wrap)
                                                  : std::nullopt;
  }

  Conversion of_lists(const DataType& from, const DataType& to) const {
    const bool from_array = from.id() == TypeId::Array;
    const bool to_array = to.id() == TypeId::Array;
    if (from_array && to_array && from.array_size() != to.array_size()) refuse(from, to);
    if (from.inner().is_numeric() && to.inner().has_categories()) refuse(from, to);
    const Conversion inner = plan(from.inner(), to.inner());
    const auto run = [=](const Column& column) {
      const Column lists = without_hidden_elements(column);
      if (to_array) {
        const Column elements =
            from_array ? lists.elements() : elements_by_width(lists, to.array_size());
        return Column::of_arrays(to, lists.size(), inner.run(elements), lists.validity());
      }
      if (!from_array)
        return Column::of_lists(to, lists.buffer(), inner.run(lists.elements()), lists.validity());
      Vector<int64_t> offsets(lists.size() + 1);
      for (size_t row = 0; row < offsets.size(); ++row) {
        offsets[row] = static_cast<int64_t>(lists.element_offset(row));
      }
      return Column::of_lists(to, offsets.release(), inner.run(lists.elements()), lists.validity());
    };
    return {run, inner.partial || (to_array && !from_array)};
  }

  // Fields pair up by name. Any other value becomes the one field.
  Conversion to_struct(const DataType& from, const DataType& to) const {
    const bool from_struct = from.id() == TypeId::Struct;
    if (!from_struct && to.fields().size() != 1) refuse(from, to);
    std::vector<Conversion> fields;
    for (const Field& field : to.fields()) {
      fields.push_back(from_struct ? to_field(from, field) : plan(from, field.type));
    }
    const auto is_kept = [&](const Field& field) {
      return std::ranges::count(to.fields(), field.name, &Field::name) > 0;
    };
    if (strict && from_struct && !std::ranges::all_of(from.fields(), is_kept)) refuse(from, to);
    const auto run = [to, fields](const Column& column) {
      std::vector<Column> converted;
      converted.reserve(fields.size());
      for (const Conversion& field : fields) converted.push_back(field.run(column));
      return Column::of_structs(to, column.size(), std::move(converted), column.validity());
    };
    return {run, std::ranges::any_of(fields, &Conversion::partial)};
  }

  Conversion to_field(const DataType& from, const Field& wanted) const {
    const auto found = std::ranges::find(from.fields(), wanted.name, &Field::name);
    if (found == from.fields().end())
      return {[type = wanted.type](const Column& in) { return Column::nulls(type, in.size()); }};
    const auto index = static_cast<size_t>(found - from.fields().begin());
    return Conversion{[index](const Column& structs) { return structs.fields()[index]; }}.then(
        plan(found->type, wanted.type));
  }
};

Binding bind_cast(const Call& call) {
  DataType type = call.options.get<DataType>("dtype");
  if (type != call.type() && !type.time_zone().empty()) {
    type = Datetime(type.time_unit(), TimeZone::canonical_name(type.time_zone()));
  }
  if (call.options.has("keeps_inner") && is_list_like(call.type()))
    type = List(call.type().inner());
  const bool wrap = call.options.get<bool>("wrap_numerical");
  const CastPlanner planner{call.options.get<bool>("strict") && !wrap, wrap,
                            call.arguments[0].name};
  // A struct cast to a plain type has each of its fields cast.
  if (is_plain_struct(call.type()) && !type.is_nested() && type != String) {
    std::vector<Field> fields;
    for (const Field& field : call.type().fields()) fields.push_back({field.name, type});
    type = Struct(std::move(fields));
  }
  if (const auto& value = call.arguments[0].literal; value && value->is_null())
    return {type, [type](Columns in) { return Column::nulls(type, in[0].size()); }};
  // The text stays indexed, so that functions of it run once for each label.
  if (call.type().has_categories() && type == String) return {type, unary(decode_categories)};
  if ((type == Float64 || type == Float32) && FloatProgram::reads(call.type()))
    return {type, FloatProgram(FloatProgram::Step::Read, type)};
  const Conversion conversion = planner.plan(call.type(), type);
  return {.type = type, .implementation = unary(conversion.run), .fallible = conversion.partial};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "cast", 1, bind_cast,
      {.options = common_options::cast_like() + OptionSpecs{required("dtype", OptionKind::Type),
                                                            {"keeps_inner", OptionKind::Flag}},
       .properties = kPropagatesNulls,
       .id = FunctionId::Cast});
});

}  // namespace

Conversion Conversion::then(Conversion next) const {
  return {[first = run, second = std::move(next.run)](const Column& column) {
            return second(first(column));
          },
          partial || next.partial};
}

Conversion relabelling(DataType to) {
  return {[to = std::move(to)](const Column& column) { return column.relabel(to); }};
}

Column cast_column(const Column& column, const DataType& type, bool strict) {
  if (column.type() == type) return column;
  const Conversion conversion = CastPlanner{strict}.plan(column.type(), type);
  if (column.is_constant() && column.size() > 0) {
    return Column::constant(conversion.run(column.base()), column.size());
  }
  return conversion.run(flatten(column));
}

Column convert_exactly(const Column& column, const DataType& type) {
  if (column.type() == type) return column;
  if (column.type().is_null()) return Column::nulls(type, column.size());
  const Column converted = flatten(cast_column(column, type, /*strict=*/false));
  const Column back = flatten(cast_column(converted, column.type(), /*strict=*/false));
  return converted.keep_valid(intersect(equal_rows(column, back), back.validity(), back.size()));
}

std::optional<Scalar> convert_exactly(const Scalar& value, const DataType& type) {
  const Scalar converted = Scalar::at(convert_exactly(value.column(), type), 0);
  if (converted.is_null() && !value.is_null()) return std::nullopt;
  return converted;
}

}  // namespace frazil
