#include "frazil/frontend/sql/functions/expansions.h"

#include <algorithm>
#include <array>

#include "frazil/column/builder.h"
#include "frazil/expr/binder.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/frontend/sql/parse.h"
#include "frazil/frontend/sql/translate.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil::sql_frontend {
namespace {

class FormulaTranslator final : public Translator {
 public:
  explicit FormulaTranslator(std::span<const ExprPtr> operands)
      : Translator({}), operands_(operands) {}

  ExprPtr part(const Expression& expression) override {
    if (expression.kind == Expression::Kind::Literal) return expression.value;
    if (expression.kind != Expression::Kind::Name) return translate(expression);
    // An optional argument that was left out is null.
    const auto index = static_cast<size_t>(expression.path[0][0] - 'a');
    return index < operands_.size() ? operands_[index] : literal({});
  }
  ExprPtr part_for_each_row(const Expression& expression) override { return part(expression); }

 private:
  std::span<const ExprPtr> operands_;
};

ExprPtr formula_over(const char* text, std::span<const ExprPtr> operands) {
  return FormulaTranslator(operands).part(*parse_select_item(text).value);
}

std::vector<ExprPtr> expressions_of(std::initializer_list<Operand> operands) {
  std::vector<ExprPtr> expressions;
  for (const Operand& operand : operands) expressions.push_back(operand.expression);
  return expressions;
}

// A literal with a date and no time is a date, and one with only a time is a time.
DataType type_of_time_literal(const Scalar& value, Takes wanted) {
  const std::string text = value.is_null() ? "" : value.as_string();
  const size_t colon = text.find(':');
  if (colon == std::string::npos) return wanted == kTimestamp ? Datetime() : Date;
  return wanted == kTemporal && colon <= 2 ? Time : Datetime();
}

std::optional<DataType> accepted_type(const SqlCall& call, size_t index, Takes wanted) {
  const DataType& own = call.type(index);
  const bool is_text = own == String || own.has_categories() || own.is_null();
  const bool adapts = own.is_null() || (own == String && call.constant(index));
  const auto only_if = [](bool is_accepted, const DataType& type) {
    return is_accepted ? std::optional(type) : std::nullopt;
  };
  switch (wanted) {
    case kAnything: return own;
    case kText: return only_if(is_text, String);
    case kBytes: return only_if(is_text || own == Binary, Binary);
    case kInteger: return only_if(adapts || own.is_numeric(), Int64);
    case kNumber: return adapts ? own.is_null() ? Int32 : Float64 : only_if(own.is_numeric(), own);
    case kFloat: return only_if(adapts || own.is_numeric(), own.is_float() ? own : Float64);
    case kFlag: return only_if(adapts || own == Boolean, Boolean);
    case kInstant:
    case kTimestamp:
    case kTemporal:
      if (own.is_null() || (own == Date && wanted == kTimestamp)) return Datetime();
      if (adapts) return type_of_time_literal(*call.constant(index), wanted);
      return only_if(wanted == kTemporal ? own.is_temporal() || is_interval(own) : is_instant(own),
                     own);
    case kList: return is_list_like(own) ? List(own.inner()) : only_if(own.is_null(), List(Null));
    case kMap: return only_if(own.is_null() || own.id() == TypeId::Map, own);
    case kStruct: return only_if(own.is_null() || own.id() == TypeId::Struct, own);
  }
  return std::nullopt;
}

}  // namespace

ExprPtr op(const char* function, std::initializer_list<Operand> operands, Options options) {
  return make_expr(function, expressions_of(operands), std::move(options));
}

ExprPtr formula(const char* text, std::initializer_list<Operand> operands) {
  return formula_over(text, expressions_of(operands));
}

Expansion taking(std::vector<Takes> parameters, Expansion expand) {
  return [parameters = std::move(parameters), expand = std::move(expand)](const SqlCall& call) {
    std::vector<DataType> types;
    bool lacks_container = false;
    for (size_t i = 0; i < call.size(); ++i) {
      const Takes wanted = parameters[std::min(i, parameters.size() - 1)];
      const std::optional<DataType> type = accepted_type(call, i, wanted);
      if (!type) call.refuse();
      lacks_container = lacks_container || (type->is_null() && wanted != kAnything);
      types.push_back(*type);
    }
    return lacks_container ? literal({}) : call.expand_as(types, expand);
  };
}

Expansion macro(std::vector<Takes> parameters, const char* text) {
  return taking(std::move(parameters),
                [text](const SqlCall& call) { return formula_over(text, call.arguments()); });
}

ExprPtr unless_known(const SqlCall& call, size_t index, const DataType& type) {
  if (call.constant(index)) return call.constant(index)->is_null() ? null_of(type) : nullptr;
  return make_expr("sql_by_value", call.arguments(),
                   {{"function_name", call.name()}, {"index", index}, {"dtype", type}});
}

ExprPtr null_with_arguments(const SqlCall& call, ExprPtr value, size_t first) {
  std::vector<ExprPtr> tests;
  for (size_t i = first; i < call.size(); ++i) {
    if (!call.constant(i) || call.constant(i)->is_null())
      tests.push_back(op("is_not_null", {call[i]}));
  }
  return tests.empty() ? value : when(joined_by("and", tests), std::move(value), literal({}));
}

ExprPtr named(ExprPtr value, const std::string& name) {
  return op("alias", {std::move(value)}, {{"name", name}});
}

ExprPtr null_of(const DataType& type) { return make_literal(Scalar::null(type)); }

std::optional<Scalar> folded(const ExprPtr& expression) {
  const BoundPtr value = bind_over(expression, {}).value;
  return value->is_literal() ? std::optional(Scalar::at(value->values, 0)) : std::nullopt;
}

ExprPtr list_of_values(const Column& values) {
  const std::array<int64_t, 2> offsets{0, static_cast<int64_t>(values.size())};
  return make_literal(
      Scalar::at(Column::of_lists(List(values.type()),
                                  Buffer::copy_of(offsets.data(), sizeof(offsets)), values),
                 0));
}

ExprPtr list_of_texts(const std::vector<std::string>& texts) {
  ColumnBuilder values(String);
  for (const std::string& text : texts) values.append_string(text);
  return list_of_values(values.finish());
}

}  // namespace frazil::sql_frontend
