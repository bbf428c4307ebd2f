#include "frazil/frontend/sql/translate.h"

#include <chrono>
#include <random>

#include "frazil/frontend/sql/parse.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

// An ordered-set aggregate's value counts among its arguments.
const SqlFunction* find_function_of(const Expression& call) {
  const SqlFunction* ordered =
      call.order_by.size() == 1 ? find_sql_function(call.name, call.arguments.size() + 1) : nullptr;
  return ordered != nullptr && ordered->traits.takes_ordered_value && call.is_within_group
             ? ordered
             : find_sql_function(call.name, call.arguments.size());
}

std::string describe_arity(const Arity& arity) {
  if (arity.most == Arity::kUnlimited) return fmt::format("{} or more", arity.least);
  return arity.least == arity.most ? std::to_string(arity.least)
                                   : fmt::format("{} to {}", arity.least, arity.most);
}

class UnboundTranslator final : public Translator {
 public:
  using Translator::Translator;

  ExprPtr part(const Expression& expression) override {
    switch (expression.kind) {
      case Kind::Literal: return expression.value;
      case Kind::Name: return column(expression.path);
      case Kind::Call:
      case Kind::Row:
      case Kind::Interval: return translate(expression);
      default:
        fail_at<SQLInterfaceError>(expression.span, "this needs a whole query, not an expression");
    }
  }

  ExprPtr part_for_each_row(const Expression& expression) override {
    const auto is_name = [](const Expression& one) { return one.kind == Kind::Name; };
    const ExprPtr value = part(expression);
    return find_part(expression, is_name) != nullptr
               ? value
               : make_expr("repeat", {value, make_expr("len")});
  }

 private:
  static ExprPtr column(std::span<const std::string> path) {
    ExprPtr value = make_column(path[0]);
    for (const std::string& field : path.subspan(1))
      value = sql_call(".", {value}, {{"names", field}, {"output_name", field}});
    return value;
  }
};

}  // namespace

Environment Environment::fresh() {
  thread_local std::mt19937_64 random{std::random_device()()};
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {now / std::chrono::microseconds(1), static_cast<int64_t>(random() >> 2)};
}

const SqlFunction& function_of(const Expression& call) {
  if (const SqlFunction* function = find_function_of(call)) return *function;
  if (const auto named = sql_functions().find(call.name); named != sql_functions().end()) {
    fail_at(call.span, "{} expects {} arguments (found {})", call.name,
            describe_arity(named->second.arity), call.arguments.size());
  }
  std::vector<std::string> known;
  for (const auto& [name, function] : sql_functions()) {
    if (!function.summary.empty()) known.push_back(name);
  }
  fail_unknown<SQLInterfaceError>(call.span, fmt::format("unsupported function '{}'", call.name),
                                  call.name, known);
}

bool is_aggregate(const Expression& expression) {
  if (expression.kind != Kind::Call || expression.window) return false;
  const SqlFunction* function = find_function_of(expression);
  return function != nullptr && function->traits.kind == SqlTraits::Kind::Aggregate;
}

ExprPtr Translator::translate(const Expression& node) {
  if (node.window) return translate_window(node, *this);
  if (is_aggregate(node)) return aggregate(node);
  if (ExprPtr moved = date_arithmetic(node)) return moved;
  return scalar(node);
}

ExprPtr Translator::scalar(const Expression& node) {
  const SqlTraits& traits = function_of(node).traits;
  if (traits.kind == SqlTraits::Kind::Window) fail_at(node.span, "{} needs OVER (...)", node.name);
  if (node.is_distinct || node.filter || !node.order_by.empty() || node.limit || node.ignores_nulls)
    fail_at(node.span, "{} is not an aggregate, so it takes no such clause", node.name);
  std::vector<ExprPtr> arguments;
  for (const ExpressionPtr& argument : node.arguments) arguments.push_back(part(*argument));
  Options options = node.options;
  if (traits.is_volatile) {
    options.set("now", environment_.now);
    options.set("seed", environment_.seed + static_cast<int64_t>(node.span.begin));
  }
  if (node.name == ".") options.set("output_name", *options.find("names"));
  return sql_call(node.name, std::move(arguments), std::move(options));
}

// No type holds months, so an INTERVAL that is added or subtracted stays text until it is applied.
ExprPtr Translator::date_arithmetic(const Expression& node) {
  if ((node.name != "+" && node.name != "-") || node.arguments.size() != 2) return nullptr;
  const bool is_first = node.arguments[1]->kind != Kind::Interval && node.name == "+";
  const Expression& interval = *node.arguments[is_first ? 0 : 1];
  if (interval.kind != Kind::Interval) return nullptr;
  return sql_call(node.name + " interval",
                  {part(*node.arguments[is_first ? 1 : 0]), part(*interval.arguments[0])});
}

ExprPtr Translator::aggregate(const Expression& node) {
  const SqlTraits& traits = function_of(node).traits;
  Expressions own = node.arguments;
  std::span<const OrderItem> order = node.order_by;
  Options options = node.options;
  if (traits.takes_ordered_value && node.is_within_group && order.size() == 1 && order[0].key) {
    own.insert(own.begin(), order[0].key);
    if (order[0].order.descending) options.set("within_group_descending", true);
    if (!traits.reads_order) order = {};
  }
  // count(1) counts rows, and count(*) FILTER (WHERE p) those where p holds.
  if (node.name == "count" && own.size() == 1 && !node.is_distinct &&
      own[0]->kind == Kind::Literal && own[0]->value->options.get<Column>("value").is_valid(0))
    own.clear();
  if (node.name.starts_with("count") && own.empty()) {
    return node.filter ? sql_call("count_if", {part_for_each_row(*node.filter)})
                       : sql_call("count", {}, {{"output_name", "len"}});
  }
  std::vector<ExprPtr> arguments;
  for (const ExpressionPtr& argument : own) {
    arguments.push_back(arguments.size() < traits.row_arguments ? part_for_each_row(*argument)
                                                                : part(*argument));
  }
  if (node.filter) arguments.push_back(part_for_each_row(*node.filter));
  std::vector<bool> descending;
  std::vector<bool> nulls_last;
  for (const OrderItem& item : order) {
    if (!item.key) fail_at(node.span, "an aggregate cannot be ordered by ALL");
    arguments.push_back(part_for_each_row(*item.key));
    descending.push_back(item.order.descending);
    nulls_last.push_back(item.order.nulls_last);
  }
  if (node.limit) arguments.push_back(part(*node.limit));
  if (!order.empty()) {
    options.set("descending", descending);
    options.set("nulls_last", nulls_last);
  }
  for (const auto& [name, is_set] :
       {std::pair("distinct", node.is_distinct), std::pair("filter", node.filter != nullptr),
        std::pair("limit", node.limit != nullptr), std::pair("ignore_nulls", node.ignores_nulls)}) {
    if (is_set) options.set(name, true);
  }
  return sql_call(node.name, std::move(arguments), std::move(options));
}

ExprPtr sql_expression(const std::string& text) {
  const Aliased item = parse_select_item(text);
  const ExprPtr value = UnboundTranslator(Environment::fresh()).part(*item.value);
  return item.alias ? make_expr("alias", {value}, {{"name", item.alias->name}}) : value;
}

}  // namespace frazil::sql_frontend
