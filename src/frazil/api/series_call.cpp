#include "frazil/api/series_call.h"

#include "frazil/api/column_names.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/rows.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/function/cast.h"

#include "frazil/function/registry.h"

namespace frazil {
namespace {

size_t common_length(const std::string& function, std::span<const Operand> operands) {
  size_t rows = 1;
  for (const Operand& operand : operands) {
    const size_t own = operand.values() ? operand.values()->len() : 1;
    if (own != 1 && rows != 1 && own != rows) {
      fail<ShapeError>("`{}` cannot take Series of different lengths ({} and {})", function, rows,
                       own);
    }
    if (own != 1) rows = own;
  }
  return rows;
}

// Runs the function's kernel without a plan, which for few rows would take longer than the work.
// Gives nothing for a function that is more than one kernel.
Column run_kernel(const std::string& function, std::span<const Operand> operands,
                  const Options& options, size_t rows) {
  std::vector<Argument> arguments;
  std::vector<Column> columns;
  arguments.reserve(operands.size());
  columns.reserve(operands.size());
  for (const Operand& operand : operands) {
    if (const auto& series = operand.values()) {
      arguments.push_back({series->dtype(), series->name()});
      columns.push_back(series->values().contiguous());
    } else {
      const Options& literal = operand.literal()->options;
      columns.push_back(literal.get<Column>("value"));
      arguments.push_back({columns.back().type(), "literal", Scalar::at(columns.back(), 0),
                           literal.get<bool>("untyped", false)});
    }
  }
  const Function& entry = Registry::instance().at(function);
  if (const DataType& type = arguments[0].type;
      entry.id == FunctionId::Sum && type.is_integer() && type.width() <= sizeof(int64_t)) {
    // One that does not fit is left to a plan.
    const Column exact = run_kernel("exact_sum", operands, {}, rows);
    const Column sum =
        flatten(cast_column(exact, type.width() < 4 ? Int64 : type, /*strict=*/false));
    return sum.is_valid(0) ? sum : Column();
  }
  Binding binding = entry.bind(arguments, options);
  auto* kernel = std::get_if<Elementwise>(&binding.implementation);
  const auto* reduction = std::get_if<Reduction>(&binding.implementation);
  if (kernel == nullptr && (reduction == nullptr || binding.reads_order || columns.size() > 1)) {
    return {};
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!binding.casts.empty() && binding.casts[i] != columns[i].type()) {
      // The binder has rules of its own for these casts.
      if (binding.casts[i].is_temporal() || entry.has(kPassesValuesOn)) return {};
      columns[i] = cast_column(columns[i], binding.casts[i]);
    }
    if (!binding.casts.empty()) columns[i] = flatten(columns[i]);
    if (columns[i].size() != rows || !operands[i].values()) {
      columns[i] = Column::constant(columns[i], rows);
    }
  }
  Column result;
  if (kernel != nullptr) {
    result = (*kernel)(columns);
  } else {
    const std::unique_ptr<Accumulator> state = reduction->make_accumulator();
    state->resize(1);
    state->update(columns, nullptr, rows);
    result = state->finish();
  }
  FRAZIL_CHECK(result.type() == binding.type);
  return compact(result);
}

PiecedColumn run_expression(const std::string& function, std::span<const Operand> operands,
                            const Options& options, const QueryOptions& query, size_t rows) {
  std::vector<Series> columns;
  std::vector<ExprPtr> arguments;
  for (const Operand& operand : operands) {
    if (!operand.values()) {
      arguments.push_back(operand.literal());
      continue;
    }
    Series series = *operand.values();
    if (series.len() != rows) series = {series.name(), Column::constant(series[0].column(), rows)};
    if (std::ranges::count(columns, series.name(), &Series::name) > 0) {
      series = series.alias(fmt::format("{}_{}", series.name(), columns.size()));
    }
    arguments.push_back(make_column(series.name()));
    columns.push_back(std::move(series));
  }
  const Expr call(make_expr(function, std::move(arguments), options));
  return DataFrame(columns).evaluate(call, query).values();
}

}  // namespace

Series call_function(const std::string& function, std::span<const Operand> operands,
                     const Options& options, const QueryOptions& query) {
  const auto named = std::ranges::find_if(
      operands, [](const Operand& operand) { return operand.values().has_value(); });
  if (named == operands.end()) fail<ArgumentError>("`{}` needs a Series to work on", function);
  const std::string& name = named->values()->name();  // NOLINT(*-unchecked-optional-access)
  const size_t rows = common_length(function, operands);
  // Only a query of its own sees what a user's function has just changed in Config.
  const QueryContext* outer = QueryContext::current();
  if (rows > 0 && rows <= kFewRows && (outer == nullptr || !outer->is_config_newer())) {
    if (const Column result = run_kernel(function, operands, options, rows)) return {name, result};
  }
  return {name, run_expression(function, operands, options, query, rows)};
}

Series combine(const std::string& function, const Operand& left, const Operand& right) {
  return call_function(function, std::array{left, right});
}

}  // namespace frazil
