#include "frazil/frontend/sql/catalog.h"

#include <charconv>
#include <numeric>
#include <ranges>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/type_names.h"

namespace frazil::sql_frontend {
namespace {

std::multimap<std::string, SqlFunction, std::less<>>& catalog() {
  static auto& functions = *new std::multimap<std::string, SqlFunction, std::less<>>;
  return functions;
}

// An aggregate's clauses follow its own arguments: the filter, the order keys, then the limit.
struct Clauses {
  explicit Clauses(const Call& call)
      : has_filter(call.options.get<bool>("filter")),
        has_limit(call.options.get<bool>("limit")),
        key_count(call.options.list<bool>("descending").size()) {
    const size_t extra = (has_filter ? 1 : 0) + key_count + (has_limit ? 1 : 0);
    if (extra > call.arguments.size()) call.refuse();
    own_count = call.arguments.size() - extra;
  }

  bool has_filter;
  bool has_limit;
  size_t key_count;
  size_t own_count;
};

ExprPtr with_clauses(ExprPtr values, const Call& call, const Clauses& clauses,
                     const SqlTraits& traits) {
  size_t next = clauses.own_count;
  const ExprPtr filter = clauses.has_filter ? cast(make_argument(next++), Boolean) : nullptr;
  const bool drops_rows = filter && (traits.keeps_nulls || clauses.has_limit);
  const auto kept = [&](const ExprPtr& rows) {
    return drops_rows ? make_expr("filter", {rows, filter}) : rows;
  };
  values = filter && !drops_rows ? when(filter, values, literal({})) : kept(values);
  if (clauses.key_count > 0 && (traits.reads_order || clauses.has_limit)) {
    std::vector<ExprPtr> arguments{values};
    for (size_t i = 0; i < clauses.key_count; ++i) arguments.push_back(kept(make_argument(next++)));
    values = make_expr("sort_by", std::move(arguments),
                       {{"descending", *call.options.find("descending")},
                        {"nulls_last", call.options.list<bool>("nulls_last")}});
  }
  return values;
}

// DISTINCT and LIMIT, which come after the other clauses and work on all row arguments together.
void keep_distinct_and_first(std::span<ExprPtr> values, const Call& call, const Clauses& clauses,
                             const SqlTraits& traits) {
  if (call.options.get<bool>("distinct") && values.size() == 1) {
    values[0] = traits.reads_order || clauses.has_limit
                    ? make_expr("unique", {values[0]}, {{"maintain_order", true}})
                    : make_expr("distinct_values", {values[0]});
  } else if (call.options.get<bool>("distinct") && !values.empty()) {
    const ExprPtr is_first =
        make_expr("is_first_distinct", {sql_call("row", {values.begin(), values.end()})});
    for (ExprPtr& value : values) value = make_expr("filter", {value, is_first});
  }
  if (!clauses.has_limit) return;
  for (ExprPtr& value : values)
    value = make_expr("head", {value, make_argument(call.arguments.size() - 1)});
}

// The decimals that a number's text needs, as far as a Decimal has them: 4 for '1.5e-3'.
int scale_of(std::string_view number) {
  const size_t mark = std::min(number.find_first_of("eE"), number.size());
  const size_t point = number.find('.');
  const size_t decimals = point < mark ? mark - point - 1 : 0;
  uint32_t shift = 0;
  if (mark + 1 < number.size() && number[mark + 1] == '-')
    std::from_chars(number.data() + mark + 2, number.data() + number.size(), shift);
  return static_cast<int>(std::min<size_t>(decimals + shift, kMaxDecimalPrecision));
}

Binding bind_sql(const Call& call) {
  const auto name = call.options.get<std::string>("function");
  const Clauses clauses(call);
  const SqlFunction* function = find_sql_function(name, clauses.own_count);
  if (function == nullptr)
    fail<SQLInterfaceError>("no function '{}' takes {} arguments", name, clauses.own_count);
  std::vector<ExprPtr> arguments;
  for (size_t i = 0; i < clauses.own_count; ++i) arguments.push_back(make_argument(i));
  if (function->traits.kind == SqlTraits::Kind::Aggregate) {
    const auto values =
        std::span(arguments).first(std::min(arguments.size(), function->traits.row_arguments));
    for (ExprPtr& value : values) value = with_clauses(value, call, clauses, function->traits);
    keep_distinct_and_first(values, call, clauses, function->traits);
  }
  const ExprPtr expansion = function->expand({call, name, std::move(arguments)});
  Binding binding{{}, Rewrite{expansion}};
  if (expansion->name == "alias") binding.name = expansion->options.get<std::string>("name");
  if (function->traits.is_unnamed) binding.name = "literal";
  if (call.options.has("output_name")) binding.name = call.options.get<std::string>("output_name");
  if (name.starts_with("case")) binding.name = call.arguments[name == "case" ? 1 : 2].name;
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sql", Arity(0, Arity::kUnlimited), bind_sql,
               {.options = {required("function", OptionKind::Text),
                            {"output_name", OptionKind::Text},
                            // What the syntax holds beside expressions.
                            {"dtype", OptionKind::Type},
                            {"names", OptionKind::Texts},
                            {"operator", OptionKind::Text},
                            {"width", OptionKind::Integer},
                            // A lambda, which has `width` parameters.
                            {"body", OptionKind::Expression},
                            {"captured", 0},
                            // An aggregate's clauses.
                            {"distinct", false},
                            {"filter", false},
                            {"descending", OptionKind::Flags},
                            {"nulls_last", OptionKind::Flags},
                            {"limit", false},
                            {"ignore_nulls", false},
                            {"within_group_descending", false},
                            // For volatile functions.
                            {"now", OptionKind::Integer},
                            {"seed", OptionKind::Integer}},
                .properties = kInternal});
});

}  // namespace

std::string SqlCall::constant_text(size_t index) const {
  if (!constant(index) || type(index) != String || constant(index)->is_null())
    fail<SQLSyntaxError>("argument {} of {} must be a constant text", index + 1, name_);
  return constant(index)->as_string();
}

int64_t SqlCall::constant_integer(size_t index) const {
  if (!constant(index) || !type(index).is_integer() || constant(index)->is_null())
    fail<SQLSyntaxError>("argument {} of {} must be a constant integer", index + 1, name_);
  return constant(index)->as_int();
}

ExprPtr SqlCall::as(size_t index, const DataType& type) const {
  return sql_cast(arguments_[index], this->type(index), type);
}

std::vector<ExprPtr> SqlCall::alike(std::vector<size_t> indices) const {
  if (indices.empty()) {
    indices.resize(size());
    std::iota(indices.begin(), indices.end(), 0);
  }
  std::optional<DataType> for_text;
  std::optional<DataType> for_decimals;
  bool has_text_column = false;
  for (const size_t index : indices) {
    const DataType& own = type(index);
    if (own.is_float() && (!for_decimals || own.width() > for_decimals->width()))
      for_decimals = own;
    has_text_column =
        has_text_column || own.has_categories() || (own == String && !constant(index));
    if (!for_text && own != String && !own.is_null() && !own.is_nested()) for_text = own;
  }
  std::vector<ExprPtr> values;
  for (const size_t index : indices) {
    const std::optional<DataType>& target = type(index) == String && !has_text_column ? for_text
                                            : type(index).is_decimal() ? for_decimals
                                                                       : std::optional<DataType>();
    values.push_back(target && constant(index) ? as(index, literal_type(index, *target))
                                               : arguments_[index]);
  }
  return values;
}

// The type is widened where the literal says more than it could hold.
DataType SqlCall::literal_type(size_t index, const DataType& target) const {
  if (type(index) != String || constant(index)->is_null()) return target;
  const std::string text = constant(index)->as_string();
  if (target == Date && text.find(':') != std::string::npos) return Datetime();
  const size_t point = text.find('.');
  if (!target.is_decimal() && !(target.is_integer() && point != std::string::npos)) return target;
  return Decimal(kMaxDecimalPrecision, scale_of(text));
}

std::optional<Scalar> SqlCall::constant_as(size_t index, const DataType& type) const {
  if (!constant(index) || this->type(index) == type) return constant(index);
  return folded(sql_cast(make_literal(*constant(index)), this->type(index), type));
}

ExprPtr SqlCall::expand_as(std::span<const DataType> types, const Expansion& expand) const {
  std::vector<Argument> described(call_.arguments.begin(), call_.arguments.end());
  std::vector<ExprPtr> arguments = arguments_;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i] == type(i)) continue;
    described[i] = {types[i], argument_name(i), constant_as(i, types[i])};
    arguments[i] = as(i, types[i]);
  }
  return expand({{call_.name, described, call_.options}, name_, std::move(arguments)});
}

void SqlCall::refuse() const {
  std::string types;
  for (size_t i = 0; i < size(); ++i) types += (i == 0 ? "" : ", ") + type_name(type(i));
  fail<InvalidOperationError>("`{}` does not take arguments of the types ({})", name_, types);
}

SqlFamily::SqlFamily(std::string_view subject,
                     std::initializer_list<SqlFunction> functions) noexcept {
  for (const SqlFunction& function : functions) {
    for (const auto name : std::views::split(function.names, ','))
      catalog().emplace(std::string(name.begin(), name.end()), function)->second.subject = subject;
  }
}

const std::multimap<std::string, SqlFunction, std::less<>>& sql_functions() { return catalog(); }

const SqlFunction* find_sql_function(std::string_view name, size_t arguments) {
  for (auto [entry, end] = catalog().equal_range(name); entry != end; ++entry) {
    const Arity& arity = entry->second.arity;
    if (arguments >= arity.least && arguments <= arity.most) return &entry->second;
  }
  return nullptr;
}

ExprPtr literal(const Scalar& value) {
  return make_literal(value, value.type() == Int32 || value.type() == Float64);
}

ExprPtr cast(ExprPtr value, const DataType& type) {
  return make_expr("cast", {std::move(value)}, {{"dtype", type}, {"strict", true}});
}

ExprPtr when(ExprPtr condition, ExprPtr value, ExprPtr otherwise) {
  return make_expr("when", {std::move(condition), std::move(value), std::move(otherwise)});
}

ExprPtr sql_call(std::string name, std::vector<ExprPtr> arguments, Options options) {
  options.set("function", std::move(name));
  return make_expr("sql", std::move(arguments), std::move(options));
}

Expansion calling(std::string function, Options options) {
  return [function = std::move(function), options = std::move(options)](const SqlCall& call) {
    return make_expr(function, call.arguments(), options);
  };
}

ExprPtr joined_by(const char* function, std::span<const ExprPtr> operands) {
  if (operands.size() == 1) return operands[0];
  const size_t half = (operands.size() + 1) / 2;
  return make_expr(function, {joined_by(function, operands.first(half)),
                              joined_by(function, operands.subspan(half))});
}

}  // namespace frazil::sql_frontend
