// Expressions that hold a function of the user's, or that one builds.
#include <iostream>

#include "frazil/api/functions.h"
#include "frazil/api/series.h"
#include "frazil/base/check.h"
#include "frazil/function/cast.h"
#include "frazil/function/user_function.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

using Columns = std::span<const Column>;

class ColumnFunction final : public UserFunction {
 public:
  explicit ColumnFunction(std::function<Column(Columns)> function)
      : function_(std::move(function)) {}
  Column run(Columns arguments, std::span<const std::string>) const override {
    return function_(arguments);
  }

 private:
  std::function<Column(Columns)> function_;
};

class PlanningFunction final : public UserFunction {
 public:
  explicit PlanningFunction(std::function<Expr(const Expr&, const DataType&)> function)
      : function_(std::move(function)) {}
  Column run(Columns, std::span<const std::string>) const override { FRAZIL_UNREACHABLE(); }
  ExprPtr expand(std::span<const ExprPtr> arguments,
                 std::span<const DataType> types) const override {
    return function_(Expr(arguments[0]), types[0]).node();
  }

 private:
  std::function<Expr(const Expr&, const DataType&)> function_;
};

Option callback_of(std::function<Column(Columns)> function) {
  return std::shared_ptr<const Callback>(std::make_shared<ColumnFunction>(std::move(function)));
}

Options mapping(std::function<Column(Columns)> function, const MapOptions& options) {
  return {{"function", callback_of(std::move(function))},
          {"dtype", options.return_dtype},
          {"is_elementwise", options.is_elementwise},
          {"returns_scalar", options.returns_scalar}};
}

Options renaming(NameExpr::Renaming function) {
  return {{"function", callback_of([function = std::move(function)](Columns names) {
             return Scalar(function(Scalar::at(names[0], 0).as_string())).column();
           })}};
}

Expr folded(std::string name, const FoldStep& function, std::vector<ExprPtr> arguments,
            bool include_init = true) {
  const ExprPtr step = function(Expr(make_argument(0)), Expr(make_argument(1))).node();
  const std::vector<std::string> captured = root_names(step);
  const ExprPtr closed = substitute(step, [&](const ExprPtr& node) -> ExprPtr {
    if (node->name != "col") return nullptr;
    const auto found = std::ranges::find(captured, node->options.get<std::string>("name"));
    return make_argument(2 + (found - captured.begin()));
  });
  for (size_t i = captured.size(); i-- > 0;) {
    arguments.insert(arguments.begin(), make_column(captured[i]));
  }
  return Expr(
      make_expr(std::move(name), std::move(arguments),
                {{"step", closed}, {"captured", captured.size()}, {"include_init", include_init}}));
}

std::vector<ExprPtr> starting_with(const Expr& first, const std::vector<IntoExpr>& others) {
  std::vector<ExprPtr> nodes = nodes_of(others);
  nodes.insert(nodes.begin(), first.node());
  return nodes;
}

}  // namespace

Expr Expr::map_batches(std::function<Column(const Column&)> function,
                       const MapOptions& options) const {
  const auto run = [function = std::move(function)](Columns in) { return function(in[0]); };
  return call("map_each_column", {}, mapping(run, options));
}

Expr Expr::map_elements(std::function<Scalar(const Scalar&)> function, const DataType& return_dtype,
                        bool skip_nulls) const {
  const auto run = [=, function = std::move(function)](const Column& values) {
    ColumnBuilder results(return_dtype, values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      const Scalar value = Scalar::at(values, row);
      const Scalar result = skip_nulls && value.is_null() ? Scalar() : function(value);
      results.append_column(cast_column(result.column(), return_dtype));
    }
    return results.finish();
  };
  return map_batches(run, {.return_dtype = return_dtype, .is_elementwise = true});
}

Expr Expr::rolling_map(std::function<Scalar(const Column&)> function, int64_t window_size,
                       const RollingOptions& options) const {
  const auto run = [function = std::move(function)](Columns in) {
    return cast_column(function(in[0]).column(), Float64);
  };
  return call("rolling_map", {},
              {{"function", callback_of(run)},
               {"window_size", window_size},
               {"weights", options.weights},
               {"min_samples", options.min_samples},
               {"center", options.center}});
}

Expr Expr::inspect() const {
  const auto show = [](Columns in) {
    std::cout << Series("", in[0]).to_string() + "\n";
    return in[0];
  };
  return call("map_each_column", {*this},
              {{"function", callback_of(show)}, {"typed_by_last", true}});
}

Expr Expr::pipe_with_dtype(std::function<Expr(const Expr&, const DataType&)> function) const {
  const std::shared_ptr<const Callback> callback =
      std::make_shared<PlanningFunction>(std::move(function));
  return call("selector", {}, {{"kind", "piped"}, {"function", callback}});
}

Expr NameExpr::map(Renaming function) const {
  return self().call("name.map", {}, renaming(std::move(function)));
}
Expr NameExpr::map_fields(Renaming function) const {
  return self().call("name.map_fields", {}, renaming(std::move(function)));
}

Expr map_batches(const std::vector<IntoExpr>& exprs, std::function<Column(Columns)> function,
                 const MapOptions& options) {
  return Expr(make_expr("map_batches", nodes_of(exprs), mapping(std::move(function), options)));
}

Expr fold(const Expr& acc, const FoldStep& function, const std::vector<IntoExpr>& exprs) {
  return folded("fold", function, starting_with(acc, exprs));
}
Expr reduce(const FoldStep& function, const std::vector<IntoExpr>& exprs) {
  return folded("fold", function, nodes_of(exprs));
}
Expr cum_fold(const Expr& acc, const FoldStep& function, const std::vector<IntoExpr>& exprs,
              bool include_init) {
  return folded("cum_fold", function, starting_with(acc, exprs), include_init).alias("cum_fold");
}
Expr cum_reduce(const FoldStep& function, const std::vector<IntoExpr>& exprs) {
  return folded("cum_fold", function, nodes_of(exprs)).alias("cum_reduce");
}

}  // namespace frazil
