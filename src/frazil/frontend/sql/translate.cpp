#include "frazil/frontend/sql/translate.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <random>

#include "frazil/frontend/sql/names.h"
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

bool is_text_literal(const Expression& node) {
  return node.value && node.value->name == "lit" &&
         node.value->options.get<Column>("value").type() == String;
}

// The parser writes INTERVAL n DAY as the text n || ' day'.
bool is_count_and_unit(const Expression& text) {
  return text.kind == Kind::Call && text.name == "||" && text.arguments.size() == 2 &&
         is_text_literal(*text.arguments[1]);
}

// Whether its syntax shows that it is an interval, which may have months.
bool is_written_interval(const Expression& node) {
  if (node.kind != Kind::Call) return node.kind == Kind::Interval;
  const Expressions& operands = node.arguments;
  if (node.name == "cast") {
    return node.options.has("dtype") &&
           node.options.get<DataType>("dtype").id() == TypeId::Duration &&
           (is_text_literal(*operands[0]) || is_count_and_unit(*operands[0]));
  }
  const auto is_interval = [](const ExpressionPtr& one) { return is_written_interval(*one); };
  // The last comes first, since a long chain is nested in the first.
  if (node.name == "+" || node.name == "-")
    return !operands.empty() && std::all_of(operands.rbegin(), operands.rend(), is_interval);
  if (node.name == "*") return std::any_of(operands.rbegin(), operands.rend(), is_interval);
  if (node.name == "/")
    return operands.size() == 2 && !is_interval(operands[1]) && is_interval(operands[0]);
  const SqlFunction* function = find_function_of(node);
  return function != nullptr && function->traits.gives_months;
}

ExprPtr with_fields_read(ExprPtr value, std::span<const std::string> fields) {
  for (const std::string& field : fields)
    value = sql_call(".", {value}, {{"names", field}, {"output_name", field}});
  return value;
}

// Translates a lambda's body. Each part that reads no parameter is left to the translator around
// it, and captured.
class LambdaTranslator final : public Translator {
 public:
  LambdaTranslator(Environment environment, Translator& outer,
                   std::span<const std::string> parameters, std::vector<ExprPtr>& captured)
      : Translator(environment), outer_(outer), parameters_(parameters), captured_(captured) {}

  ExprPtr part(const Expression& expression) override {
    if (expression.kind == Kind::Literal) return expression.value;
    if (const auto index = parameter_of(expression))
      return with_fields_read(make_argument(*index), std::span(expression.path).subspan(1));
    const auto is_parameter = [&](const Expression& one) { return parameter_of(one).has_value(); };
    if (find_part(expression, is_parameter) == nullptr) {
      captured_.push_back(outer_.part(expression));
      return make_argument(parameters_.size() + captured_.size() - 1);
    }
    if (expression.query || expression.window || is_aggregate(expression) ||
        function_of(expression).traits.kind == SqlTraits::Kind::Unnest)
      fail_at(expression.span, "this cannot read the parameter of a lambda");
    return translate(expression);
  }

  ExprPtr part_for_each_row(const Expression& expression) override { return part(expression); }

 private:
  std::optional<size_t> parameter_of(const Expression& name) const {
    return name.kind == Kind::Name ? find_name(parameters_, {name.path[0], name.span})
                                   : std::nullopt;
  }

  Translator& outer_;
  std::span<const std::string> parameters_;
  std::vector<ExprPtr>& captured_;
};

class UnboundTranslator final : public Translator {
 public:
  using Translator::Translator;

  ExprPtr part(const Expression& expression) override {
    switch (expression.kind) {
      case Kind::Literal: return expression.value;
      case Kind::Name:
        return with_fields_read(make_column(expression.path[0]),
                                std::span(expression.path).subspan(1));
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
};

}  // namespace

Environment Environment::fresh() {
  thread_local std::mt19937_64 random{std::random_device()()};
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::time_t seconds = now / std::chrono::seconds(1);
  std::tm local{};
  localtime_r(&seconds, &local);
  return {(now + std::chrono::seconds(local.tm_gmtoff)) / std::chrono::microseconds(1),
          static_cast<int64_t>(random() >> 2)};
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
  if (is_written_interval(node) && node.name != "cast")
    return sql_call("interval", {with_months(node)});
  return scalar(node);
}

ExprPtr Translator::scalar(const Expression& node) {
  const SqlTraits& traits = function_of(node).traits;
  if (traits.kind == SqlTraits::Kind::Window) fail_at(node.span, "{} needs OVER (...)", node.name);
  if (node.is_distinct || node.filter || !node.order_by.empty() || node.limit || node.ignores_nulls)
    fail_at(node.span, "{} is not an aggregate, so it takes no such clause", node.name);
  std::vector<ExprPtr> arguments;
  std::vector<ExprPtr> captured;
  Options options = node.options;
  for (const ExpressionPtr& argument : node.arguments) {
    if (argument->kind == Kind::Lambda && arguments.size() == 1) {
      add_lambda(*argument, captured, options);
      arguments.push_back(literal({}));
    } else {
      const bool keeps_months = traits.keeps_months && is_written_interval(*argument);
      arguments.push_back(keeps_months ? with_months(*argument) : part(*argument));
    }
  }
  arguments.insert(arguments.end(), captured.begin(), captured.end());
  if (traits.is_volatile) {
    options.set("now", environment_.now);
    options.set("seed", environment_.seed + static_cast<int64_t>(node.span.begin));
  }
  if (node.name == ".") options.set("output_name", *options.find("names"));
  return sql_call(node.name, std::move(arguments), std::move(options));
}

ExprPtr Translator::with_months(const Expression& interval) {
  if (interval.kind != Kind::Interval && interval.name != "cast") return scalar(interval);
  const Expression& text = *interval.arguments[0];
  if (is_count_and_unit(text))
    return sql_call("interval parts", {part(*text.arguments[0]), part(*text.arguments[1])});
  return sql_call("interval parts", {part(text)});
}

void Translator::add_lambda(const Expression& lambda, std::vector<ExprPtr>& captured,
                            Options& options) {
  options.set(
      "body",
      LambdaTranslator(environment_, *this, lambda.path, captured).part(*lambda.arguments[0]));
  options.set("width", lambda.path.size());
  options.set("captured", captured.size());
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
  if (node.name == "count" && own.size() == 1 && !node.is_distinct && !node.limit &&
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
