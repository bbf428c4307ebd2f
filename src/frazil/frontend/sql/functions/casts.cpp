// CAST, and functions about types.
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/frontend/sql/names.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil::sql_frontend {
namespace {

ExprPtr engine_cast(const ExprPtr& value, const DataType& to, bool strict) {
  return op("cast", {value}, {{"dtype", to}, {"strict", strict}});
}

ExprPtr cast_elements(const ExprPtr& lists, const DataType& from, const DataType& to, bool strict) {
  if (from == to) return lists;
  return op("list.eval", {lists}, {{"expr", sql_cast(make_element(), from, to, strict)}});
}

ExprPtr cast_text(const ExprPtr& text, const DataType& to, bool strict) {
  const auto read = [&](const DataType& type) {
    return op("sql_read", {text}, {{"dtype", type}, {"strict", strict}});
  };
  if (to == Boolean || to == Time || is_instant(to)) return read(to);
  if (to.id() == TypeId::Duration) {
    const ExprPtr parts = read(full_interval_type());
    const ExprPtr fixed =
        when(op("eq", {op("struct.field", {parts}, {{"index", 0}}), 0}), parts, literal({}));
    return cast(sql_call("interval", {strict ? parts : fixed}), to);
  }
  if (is_list_like(to))
    return engine_cast(cast_elements(read(List(String)), String, to.inner(), strict), to, strict);
  if (to.is_nested()) return op("str.json_decode", {text}, {{"dtype", to}, {"strict", strict}});
  return engine_cast(to.is_numeric() ? op("str.strip_chars", {text, Scalar()}) : text, to, strict);
}

// Fields pair up by name if any do, and else by position.
ExprPtr cast_fields(const ExprPtr& structs, const DataType& from, const DataType& to, bool strict) {
  std::vector<std::string> own;
  for (const Field& field : from.fields()) own.push_back(field.name);
  const auto position_of = [&](const Field& field) { return find_name(own, {field.name, {}}); };
  const bool by_name = std::ranges::any_of(
      to.fields(), [&](const Field& one) { return position_of(one).has_value(); });
  if (!by_name && own.size() != to.fields().size())
    fail<InvalidOperationError>("cannot cast {} to {}", type_name(from), type_name(to));
  std::vector<ExprPtr> arguments{structs};
  for (const Field& field : to.fields()) {
    const std::optional<size_t> at = by_name ? position_of(field) : arguments.size() - 1;
    arguments.push_back(named(
        at ? sql_cast(make_field(structs, own[*at]), from.fields()[*at].type, field.type, strict)
           : null_of(field.type),
        field.name));
  }
  return make_expr("struct.eval", arguments);
}

ExprPtr joined_elements(const ExprPtr& lists, const ExprPtr& text, const char* open,
                        const char* close) {
  const ExprPtr texts = op("list.eval", {lists}, {{"expr", text}});
  return op("concat_str", {open, op("list.join", {texts, ", "}), close});
}

ExprPtr text_or_null_word(const ExprPtr& value, const DataType& type) {
  return op("fill_null", {sql_cast(value, type, String), "NULL"});
}

ExprPtr cast_to_text(const ExprPtr& value, const DataType& from, bool strict) {
  if (is_interval(from)) return sql_call("interval text", {value});
  if (is_list_like(from)) {
    return joined_elements(cast(value, List(from.inner())),
                           text_or_null_word(make_element(), from.inner()), "[", "]");
  }
  if (from.id() != TypeId::Map) return engine_cast(value, String, strict);
  const auto side = [&](size_t i) {
    const Field& field = from.inner().fields()[i];
    return text_or_null_word(make_field(make_element(), field.name), field.type);
  };
  return joined_elements(value, op("concat_str", {side(0), "=", side(1)}), "{", "}");
}

// Whether the engine's cast of such elements differs from SQL's.
bool needs_own_cast(const DataType& from, const DataType& to) {
  return !from.is_null() && !(from.is_integer() && to.is_numeric());
}

ExprPtr expand_cast(const SqlCall& call) {
  const auto type = call.options().get<DataType>("dtype");
  const bool strict = call.name() == "cast";
  if (!has_interval_parts(call.type()) || type == String)
    return sql_cast(call[0], call.type(), type, strict);
  return engine_cast(without_months(call, 0), type, strict);
}

ExprPtr expand_interval_text(const SqlCall& call) {
  const IntervalParts parts = displayed_interval(call, 0);
  return op("sql_interval_text", {parts.months, parts.days, parts.nanoseconds});
}

ExprPtr expand_typeof(const SqlCall& call) {
  return literal(call.type().is_null() ? "null" : type_name(call.type()));
}

ExprPtr expand_cast_to_type(const SqlCall& call) { return call.as(0, call.type(1)); }

ExprPtr expand_enum_code(const SqlCall& call) {
  if (call.type().id() != TypeId::Enum) call.refuse();
  return cast(op("to_physical", {call[0]}), Int64);
}

const SqlFamily kFamily("Types", {
                                     {"cast,try_cast", 1, "", "", expand_cast, kKeepsMonths},
                                     {"interval text", 1, "", "", expand_interval_text},
                                     {"typeof",
                                      1,
                                      "x",
                                      "The name of its type.",
                                      expand_typeof,
                                      {.is_unnamed = true, .keeps_months = true}},
                                     {"cast_to_type", 2, "x, other",
                                      "`x`, cast to the type of `other`.", expand_cast_to_type},
                                     {"enum_code", 1, "x",
                                      "The position of an Enum's value, from 0.", expand_enum_code},
                                 });

}  // namespace

ExprPtr sql_cast(ExprPtr value, const DataType& from, const DataType& to, bool strict) {
  if (from == to || from.is_null() || to.is_null() || is_extension(from) || is_extension(to))
    return engine_cast(value, to, strict);
  if (from == String) return cast_text(value, to, strict);
  if (to == String) return cast_to_text(value, from, strict);
  if (from.has_categories() && !to.has_categories())
    return cast_text(cast(value, String), to, strict);
  if (to.id() == TypeId::Struct && from.id() == TypeId::Struct)
    return cast_fields(value, from, to, strict);
  if (is_list_like(from) && is_list_like(to) && needs_own_cast(from.inner(), to.inner())) {
    value = cast_elements(cast(value, List(from.inner())), from.inner(), to.inner(), strict);
  } else if (from.is_nested() != to.is_nested()) {
    fail<InvalidOperationError>("cannot cast {} to {}", type_name(from), type_name(to));
  } else if (from.is_decimal() && to.is_integer()) {
    value = op("truncate", {value});
  } else if (from == Boolean && to.is_decimal()) {
    value = cast(value, Int8);
  }
  return engine_cast(value, to, strict);
}

}  // namespace frazil::sql_frontend
