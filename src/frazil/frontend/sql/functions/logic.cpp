// Comparisons, Boolean operators and conditional expressions, all in three-valued logic.
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"

namespace frazil::sql_frontend {
namespace {

using Arguments = std::vector<ExprPtr>;

const char* comparison_for(std::string_view symbol) {
  static const std::map<std::string_view, const char*> kFunctions{
      {"=", "eq"}, {"<>", "ne"}, {"<", "lt"},          {"<=", "le"},
      {">", "gt"}, {">=", "ge"}, {"<=>", "eq_missing"}};
  const auto found = kFunctions.find(symbol);
  if (found == kFunctions.end()) fail<SQLSyntaxError>("'{}' is not a comparison", symbol);
  return found->second;
}

// Other databases count days in `end - start > 30`, whereas the engine would count microseconds.
void refuse_count_of_ticks(const SqlCall& call, size_t interval, size_t number) {
  if (call.type(interval).id() != TypeId::Duration || !call.type(number).is_numeric()) return;
  const std::optional<Scalar>& known = call.constant(number);
  if (known && (known->is_null() || known->as_double() == 0)) return;
  fail<InvalidOperationError>(
      "cannot compare an INTERVAL with a number, which has no unit: write INTERVAL '30 days', or "
      "use date_diff('day', start, end)");
}

ExprPtr compare(const SqlCall& call, std::string_view symbol, size_t left, size_t right) {
  refuse_count_of_ticks(call, left, right);
  refuse_count_of_ticks(call, right, left);
  const bool is_ordering = symbol != "=" && symbol != "<>" && symbol != "<=>";
  if (!is_ordering || !call.type(left).is_nested() || !call.type(right).is_nested())
    return make_expr(comparison_for(symbol), call.alike({left, right}));
  if (symbol == ">" || symbol == "<=") std::swap(left, right);
  const ExprPtr is_less = op("sql_nested_less", {call[left], call[right]});
  return symbol.ends_with('=') ? op("not", {is_less}) : is_less;
}

// Intervals with months are compared as if each had 30 days, as in PostgreSQL.
ExprPtr expand_comparison(const SqlCall& call) {
  if (!has_interval_parts(call.type(0)) && !has_interval_parts(call.type(1)))
    return compare(call, call.name(), 0, 1);
  const IntervalParts left = interval_argument(call, 0);
  const IntervalParts right = interval_argument(call, 1);
  return op(comparison_for(call.name()), {left.rough_nanoseconds(), right.rough_nanoseconds()});
}

// Its result is of the type Null, so that it fits into any branch of a CASE.
Binding bind_error(const Call& call) {
  if (call.type() != String) call.refuse();
  const auto kernel = [](const Column& messages) {
    for (size_t row = 0; row < messages.size(); ++row) {
      if (messages.is_valid(row)) fail<ComputeError>("{:.1000}", messages.string_at(row));
    }
    return Column::nulls(Null, messages.size());
  };
  return {.type = Null, .implementation = unary(kernel), .fallible = true};
}

// Lists and structs are ordered as ORDER BY orders them: by the first element that differs.
Binding bind_nested_less(const Call& call) {
  if (!call.type(0).is_nested() || !call.type(1).is_nested()) call.refuse();
  const DataType type = common_type(call);
  const auto kernel = [](Columns columns) {
    return Column::of_bits(columns[0].size(), less_rows(columns[0], columns[1]),
                           joint_validity(columns));
  };
  return {Boolean, kernel, {type, type}};
}

const FunctionFamily kKernels([](Registry& registry) {
  registry.add("sql_nested_less", 2, bind_nested_less, kPropagatesNulls | kInternal);
  registry.add("sql_error", 1, bind_error, kPropagatesNulls | kInternal);
});

ExprPtr condition(const SqlCall& call, size_t index) {
  if (call.type(index) != Boolean && !call.type(index).is_null() && !call.constant(index))
    call.refuse();
  return call.as(index, Boolean);
}

ExprPtr expand_chain(const SqlCall& call) {
  Arguments operands;
  for (size_t i = 0; i < call.size(); ++i) operands.push_back(condition(call, i));
  return joined_by(call.name().c_str(), operands);
}

// The first half of the arguments against the second. Rows are ordered by the first field in which
// they differ.
ExprPtr expand_row_comparison(const SqlCall& call) {
  const auto symbol = call.options().get<std::string>("operator");
  const size_t width = call.size() / 2;
  ExprPtr result = compare(call, symbol, width - 1, 2 * width - 1);
  for (size_t i = width - 1; i-- > 0;) {
    if (symbol == "=" || symbol == "<=>" || symbol == "<>") {
      result =
          make_expr(symbol == "<>" ? "or" : "and", {compare(call, symbol, i, width + i), result});
    } else {
      result = make_expr("or", {compare(call, symbol.substr(0, 1), i, width + i),
                                make_expr("and", {compare(call, "=", i, width + i), result})});
    }
  }
  return result;
}

// A constant of an IN list in the type of the value that is tested: null if no such value equals
// it, and nothing if the two must be compared in another way.
std::optional<Scalar> member_of_list(const SqlCall& call, size_t index, const DataType& type) {
  const DataType& own = call.type(index);
  const bool adapts = own == String || own.is_null() || (type.is_float() && own.is_numeric());
  const auto value = call.constant_as(
      index, adapts && call.constant(index) ? call.literal_type(index, type) : own);
  if (!value || value->type() == type) return value;
  const DataType& read = value->type();
  const auto is_exact = [](const DataType& one) { return one.is_integer() || one.is_decimal(); };
  const auto is_local = [](const DataType& one) {
    return is_instant(one) && one.time_zone().empty();
  };
  if (!(is_exact(read) && is_exact(type)) && !(is_local(read) && is_local(type)))
    return std::nullopt;
  return convert_exactly(*value, type).value_or(Scalar::null(type));
}

// The constants of an IN list as one list, if they can all take the type of the value tested.
ExprPtr constant_list(const SqlCall& call) {
  const DataType type = call.type().has_categories() ? String : call.type();
  if (type.is_null() || type.is_nested() || call.constant(0)) return nullptr;
  std::vector<Column> values;
  for (size_t i = 1; i < call.size(); ++i) {
    const std::optional<Scalar> member = member_of_list(call, i, type);
    if (!member) return nullptr;
    if (!member->is_null()) values.push_back(member->column());
  }
  return list_of_values(concat_columns(type, values));
}

ExprPtr expand_in(const SqlCall& call) {
  const auto width = static_cast<size_t>(call.options().get<int64_t>("width"));
  if (width == 0 || call.size() % width != 0) call.refuse();
  if (call.size() == width) return literal(false);
  if (const ExprPtr list = width == 1 && call.size() > 2 ? constant_list(call) : nullptr) {
    const ExprPtr found = make_expr("is_in", {call[0], list});
    bool has_null = false;
    for (size_t i = 1; i < call.size(); ++i) has_null = has_null || call.constant(i)->is_null();
    return has_null ? make_expr("or", {found, literal(Scalar::null(Boolean))}) : found;
  }
  Arguments rows;
  for (size_t row = width; row < call.size(); row += width) {
    Arguments fields;
    for (size_t i = 0; i < width; ++i) fields.push_back(compare(call, "=", i, row + i));
    rows.push_back(joined_by("and", fields));
  }
  return joined_by("or", rows);
}

// x = ANY (list) and its kin. A null element makes the answer null where it would be false.
ExprPtr expand_any(const SqlCall& call) {
  if (call.type(1).is_null()) return literal(Scalar::null(Boolean));
  if (call.type(1) == String && call.constant(1) && !call.type().is_null()) {
    return sql_call(
        "any", {call[0], call.as(1, List(call.type().has_categories() ? String : call.type()))},
        call.options().given());
  }
  if (!is_list_like(call.type(1))) call.refuse();
  const auto symbol = call.options().get<std::string>("operator");
  const ExprPtr list = cast(call[1], List(call.type(1).inner()));
  const ExprPtr least = make_expr("list.min", {list});
  // NaN is the greatest number in a comparison, but the engine's `list.max` passes over it.
  const ExprPtr greatest = call.type(1).inner().is_float() ? sql_call("list_max", {list})
                                                           : make_expr("list.max", {list});
  const auto against = [&](const ExprPtr& extreme) { return sql_call(symbol, {call[0], extreme}); };
  const ExprPtr found = symbol == "="    ? sql_call("list_contains", {list, call[0]})
                        : symbol == "<>" ? make_expr("or", {against(least), against(greatest)})
                                         : against(symbol[0] == '<' ? greatest : least);
  const ExprPtr length = make_expr("list.len", {list});
  const ExprPtr has_null =
      make_expr("gt", {length, make_expr("list.len", {make_expr("list.drop_nulls", {list})})});
  return make_expr("and", {make_expr("or", {found, when(has_null, literal({}), literal(false))}),
                           make_expr("gt", {length, literal(0)})});
}

ExprPtr between(const SqlCall& call, size_t low, size_t high) {
  return make_expr("and", {compare(call, ">=", 0, low), compare(call, "<=", 0, high)});
}

// The arguments are any subject, pairs of a condition and a value, and then the value for ELSE.
ExprPtr expand_case(const SqlCall& call) {
  const size_t first = call.name() == "case of" ? 1 : 0;
  if ((call.size() - first) % 2 == 0) call.refuse();
  std::vector<size_t> positions;
  for (size_t i = first + 1; i < call.size(); i += 2) positions.push_back(i);
  positions.push_back(call.size() - 1);
  const Arguments values = call.alike(positions);
  Arguments branches;
  for (size_t i = 0; i + 1 < values.size(); ++i) {
    branches.push_back(first == 1 ? compare(call, "=", 0, positions[i] - 1)
                                  : condition(call, positions[i] - 1));
    branches.push_back(values[i]);
  }
  branches.push_back(values.back());
  return make_expr("when", std::move(branches));
}

// UPDATE's arguments: the old value, whether the row changes, and the new value.
ExprPtr expand_assign(const SqlCall& call) {
  const DataType& type = call.type().is_null() ? call.type(2) : call.type();
  return when(condition(call, 1), call.as(2, type), call[0]);
}

Expansion on_alike(const char* function) {
  return [function](const SqlCall& call) { return make_expr(function, call.alike()); };
}

const SqlFamily kFamily(
    "Conditions",
    {
        {"=,<>,<,<=,>,>=,<=>", 2, "", "", expand_comparison, kKeepsMonths},
        {"and,or", Arity::variadic(2), "", "", expand_chain},
        {"not", 1, "", "",
         [](const SqlCall& call) { return make_expr("not", {condition(call, 0)}); }},
        {"is null", 1, "", "", calling("is_null")},
        {"is not null", 1, "", "", calling("is_not_null")},
        {"is true,is false", 1, "", "",
         [](const SqlCall& call) {
           return make_expr("eq_missing", {condition(call, 0), literal(call.name() == "is true")});
         }},
        {"compare rows", Arity::variadic(2), "", "", expand_row_comparison},
        {"in", Arity::variadic(1), "", "", expand_in},
        {"any", 2, "", "", expand_any},
        {"between", 3, "", "", [](const SqlCall& call) { return between(call, 1, 2); }},
        {"between symmetric", 3, "", "",
         [](const SqlCall& call) {
           return make_expr("or", {between(call, 1, 2), between(call, 2, 1)});
         }},
        {"case", Arity::variadic(3), "", "", expand_case},
        {"case of", Arity::variadic(4), "", "", expand_case},
        {"assign", 3, "", "", expand_assign},
        {"if", 3, "condition, a, b", "`a` where the condition is true, and else `b`.", expand_case,
         kUnnamed},
        {"error", 1, "message", "Raises an error for a row that reaches it with a message.",
         taking({kText}, calling("sql_error"))},
        {"coalesce", Arity::variadic(1), "a, b, ...", "The first that is not null.",
         on_alike("coalesce")},
        {"ifnull,nvl", 2, "a, b", "`b` where `a` is null.", on_alike("coalesce")},
        {"nullif",
         2,
         "a, b",
         "Null where `a = b`, and else `a`.",
         [](const SqlCall& call) { return when(compare(call, "=", 0, 1), literal({}), call[0]); },
         {.is_unnamed = true}},
        {"greatest", Arity::variadic(1), "a, b, ...", "The greatest that is not null.",
         on_alike("max_horizontal")},
        {"least", Arity::variadic(1), "a, b, ...", "The least that is not null.",
         on_alike("min_horizontal")},
    });

}  // namespace
}  // namespace frazil::sql_frontend
