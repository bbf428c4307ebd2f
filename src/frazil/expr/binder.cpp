#include "frazil/expr/binder.h"

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/base/tree.h"
#include "frazil/column/builder.h"
#include "frazil/expr/evaluator.h"
#include "frazil/expr/expand.h"
#include "frazil/expr/framing.h"
#include "frazil/expr/masking.h"
#include "frazil/expr/overflow.h"
#include "frazil/expr/rolling.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/registry.h"
#include "frazil/function/sort_flags.h"
#include "frazil/function/window/frames.h"

namespace frazil {
namespace {

// For a StopPacer.
constexpr size_t kStepsOfBinding = 16;

// These are registered for their options. The binder builds their nodes itself, since they work on
// the arguments' expressions and not only on their types.
const FunctionFamily kFamily([](Registry& registry) {
  const auto bind = [](const Call& call) -> Binding {
    fail<InvalidOperationError>("`{}` cannot take {} arguments here", call.name,
                                call.arguments.size());
  };
  registry.add("alias", 1, bind,
               {.options = {{"name", OptionKind::Text},
                            {"keep", OptionKind::Flag},
                            {"prefix", ""},
                            {"suffix", ""}},
                .properties = kPropagatesNulls});
  registry.add(
      "over", Arity::variadic(2, /*fixed=*/1), bind,
      {.options = OptionSpecs{{"descending", OptionKind::Flags, false},
                              {"nulls_last", OptionKind::Flags, false},
                              {"order_by_count", 0},
                              one_of("mapping_strategy", {"group_to_rows", "join", "explode"})},
       .id = FunctionId::Over});
  registry.add("framed", 1 + kFrameArguments, bind, kInternal);
  registry.add("rolling", 2, bind,
               {.options = common_options::window_by_index(0), .id = FunctionId::Rolling});
});

// The user's call that is being bound, if it is known. Errors name it in place of the calls that it
// is rewritten to.
struct Written {
  ExprPtr call = {};
  bool is_rewritten = false;
};

Named bind_function(const std::string& name, std::vector<Named> arguments, const Options& options,
                    const Written& written = {});

// Inserts an implicit cast. A Date that is cast to a zoned Datetime becomes the start of its day in
// that zone, whereas `cast` would take it in UTC. The cast must not round a time, nor a number that
// the function returns unchanged (`passed_on`). A literal may be rounded to a coarser unit or a
// float.
Named converted(Named input, const DataType& type, bool passed_on, const Written& written = {}) {
  if (input.value->type == Date && !type.time_zone().empty())
    input = bind_function("start_of_day", {std::move(input)}, {{"time_zone", type.time_zone()}},
                          written);
  const DataType& own = input.value->type;
  if (own == type) return input;
  const bool gives_way = input.value->is_literal() && (type.is_temporal() || type.is_float());
  const bool is_exact = !gives_way && (type.is_temporal() ? own.id() == type.id() : passed_on);
  if (is_exact && may_round(own, type))
    return bind_function("exact_cast", {std::move(input)}, {{"dtype", type}}, written);
  return bind_function("cast", {std::move(input)}, {{"dtype", type}, {"strict", true}}, written);
}

bool is_constant_call(const Bound& call) {
  return call.as<Elementwise>() != nullptr && !call.has_callback &&
         std::ranges::all_of(call.arguments, &Bound::is_literal);
}

BoundPtr folded(const BoundPtr& call) {
  std::vector<Column> values;
  for (const BoundPtr& argument : call->arguments) {
    values.push_back(Column::constant(argument->values, 1));
  }
  Elementwise kernel = *call->as<Elementwise>();
  return bound_literal(Scalar::at(apply_elementwise(*call, kernel, values, 1), 0));
}

// A bad constant is a mistake even if there are no rows, unless a condition guards it.
void refuse_bad_constants(const BoundPtr& value) {
  if (!value->fallible) return;
  for_each_node({&value, 1}, [](const BoundPtr& node) {
    if (is_constant_call(*node)) folded(node);
    return node->fallible && !node->is_call(FunctionId::When);
  });
}

// A call that fails is left unfolded, since it may turn out that no row reaches it.
BoundPtr fold_constants(BoundPtr call) {
  if (!is_constant_call(*call)) return call;
  try {
    return folded(call);
  } catch (const Error&) {
    if (!call->fallible) throw;
    return call;
  }
}

// The candidates of `is_in` as a literal, where a Series gives one list for all rows. The test is
// then elementwise, so it streams, moves into scans and skips files.
BoundPtr fold_candidates(const BoundPtr& candidates) {
  const bool implodes = candidates->kind == Bound::Kind::Call && candidates->name == "implode";
  const Bound& given = implodes ? *candidates->arguments[0] : *candidates;
  if (given.kind != Bound::Kind::Series) return candidates;
  if (!implodes) {
    const bool is_one_list = given.values.size() == 1 && given.type.storage() == Storage::List;
    return is_one_list ? bound_literal(Scalar::at(given.values, 0)) : candidates;
  }
  ColumnBuilder list(candidates->type);
  list.elements().append_column(given.values);
  list.close_nested();
  return bound_literal(Scalar::at(list.finish(), 0));
}

BoundPtr make_call(const Function& function, std::vector<BoundPtr> arguments,
                   const Options& options, Binding binding, const Written& written) {
  auto implementation = std::make_shared<Bound::Implementation>();
  implementation->location = StepLocation::current();
  if (written.is_rewritten) implementation->part_of = written.call;
  implementation->fallible = binding.fallible;
  implementation->reads_order = binding.reads_order;
  if (auto* kernel = std::get_if<Elementwise>(&binding.implementation)) {
    implementation->kernel = std::move(*kernel);
  } else if (auto* reduction = std::get_if<Reduction>(&binding.implementation)) {
    if (reduction->skips_nulls && arguments.size() == 1)
      arguments[0] = filter_as_mask(arguments[0]);
    implementation->kernel = std::move(*reduction);
  } else {
    implementation->kernel = std::move(std::get<WholeSegment>(binding.implementation));
  }
  if (function.id == FunctionId::When) guard_branches(arguments);
  auto node = std::make_shared<Bound>();
  node->type = std::move(binding.type);
  node->name = function.name;
  node->function = &function;
  node->arguments = std::move(arguments);
  node->options = options;
  node->implementation = std::move(implementation);
  return fold_constants(complete(std::move(node)));
}

// Whether this branch of a `when` lets the result stay untyped, so that it adopts the type of
// another operand as a bare number does. An integer must then fit every integer type, since its
// value is not known when that type is chosen.
bool adapts(const Argument& value) {
  if (value.type.is_null()) return true;
  if (!value.untyped || value.type.is_nested()) return false;
  return !value.literal || value.literal->is_null() || value.type.is_float() ||
         (value.literal->as_double() >= 0 && value.literal->as_double() <= INT8_MAX);
}

// Whether this is arithmetic on only bare numbers and Booleans, such as `0.25 * mask`. Nothing
// there fixes the width of a float, so the result stays untyped.
bool weighs_mask(FunctionId id, std::span<const Argument> arguments) {
  const auto is_widthless = [](const Argument& one) { return one.untyped || one.type == Boolean; };
  return (id == FunctionId::Add || id == FunctionId::Subtract || id == FunctionId::Multiply) &&
         std::ranges::all_of(arguments, is_widthless);
}

Named bind_window(const Function& over, std::vector<Named> arguments, const Options& given) {
  const DeclaredOptions options = over.read(given);
  options.check(over.name);
  const auto order_keys = static_cast<size_t>(options.get<int64_t>("order_by_count"));
  if (arguments.size() < 2 || order_keys >= arguments.size()) {
    fail<InvalidOperationError>("`over` needs at least one key to partition or to order by");
  }
  sort_orders(options, order_keys);
  const bool joins = options.get<std::string>("mapping_strategy") == "join";
  if (joins && arguments[0].value->length != ResultLength::One) {
    arguments[0] = bind_function("implode", {arguments[0]}, {});
  }
  auto node = std::make_shared<Bound>();
  node->kind = Bound::Kind::Window;
  node->type = arguments[0].value->type;
  node->name = over.name;
  node->function = &over;
  node->arguments = values_of(arguments);
  node->options = given;
  return {complete(std::move(node)), arguments[0].name, arguments[0].root};
}

Named bind_alias(Named input, const Options& given) {
  static const Function& alias = Registry::instance().at("alias");
  const DeclaredOptions options = alias.read(given);
  options.check(alias.name);
  if (options.has("name")) {
    input.name = options.get<std::string>("name");
  } else if (options.has("keep")) {
    if (!input.root.empty()) input.name = input.root;
  } else {
    input.name =
        options.get<std::string>("prefix") + input.name + options.get<std::string>("suffix");
  }
  return input;
}

// Binds one tree, over a scope or over the arguments of a call that was rewritten.
class TreeBinder {
 public:
  explicit TreeBinder(const Scope& scope) : scope_(&scope) {}
  explicit TreeBinder(std::span<const Named> arguments, ExprPtr rewritten = {})
      : arguments_(arguments), written_{std::move(rewritten), /*is_rewritten=*/true} {}

  Named bind(const ExprPtr& root) const {
    if (root->arguments.empty()) return bind_node(root, {});
    StopPacer pacer;
    return fold_tree<Named>(root, arguments_of, [&](const ExprPtr& node, std::vector<Named> bound) {
      pacer.count(kStepsOfBinding);
      return bind_node(node, std::move(bound));
    });
  }

 private:
  Named bind_node(const ExprPtr& expression, std::vector<Named> arguments) const {
    const ExprNode& node = *expression;
    const Options& options = node.options;
    if (node.name == "col" && scope_ != nullptr) {
      const auto name = options.get<std::string>("name");
      if (name.empty() && !scope_->schema.find(name)) {
        fail<InvalidOperationError>(
            "`element` is not allowed in this context: it belongs within `list.eval` and its kin");
      }
      return {scope_->column(scope_->schema.index_of(name)), name, name};
    }
    if (node.name == "lit") {
      return {bound_literal(Scalar::at(options.get<Column>("value"), 0)), "literal", "",
              options.get<bool>("untyped", false)};
    }
    if (node.name == "series") {
      return {bound_series(options.get<Column>("values")), options.get<std::string>("name", "")};
    }
    if (node.name == "argument") {
      const auto index = static_cast<size_t>(options.get<int64_t>("index"));
      if (index >= arguments_.size()) fail<InvalidOperationError>("there is no argument {}", index);
      return arguments_[index];
    }
    if (node.name == "alias") return bind_alias(std::move(arguments.at(0)), options);
    if (scope_ == nullptr) return bind_function(node.name, std::move(arguments), options, written_);
    const std::string column = arguments.empty() ? "" : arguments[0].root;
    try {
      return bind_function(node.name, std::move(arguments), options, {expression});
    } catch (Error& error) {
      error.explain({.expression = to_string(expression), .column = column});
      throw;
    }
  }

  const Scope* scope_ = nullptr;
  std::span<const Named> arguments_;
  Written written_;
};

Named bind_function(const std::string& name, std::vector<Named> arguments, const Options& options,
                    const Written& written) {
  const Function& function = Registry::instance().at(name);
  const FunctionId id = function.id;
  if (id == FunctionId::Over) return bind_window(function, std::move(arguments), options);
  if (id == FunctionId::Rolling && arguments.size() == 2) {
    return {bind_rolling(arguments[0].value, arguments[1].value, options), arguments[0].name,
            arguments[0].root};
  }
  if (name == "framed" && arguments.size() == 1 + kFrameArguments) {
    function.read(options).check(name);
    return {bind_framed(arguments[0].value, values_of(std::span(arguments).subspan(1))),
            arguments[0].name, arguments[0].root};
  }
  if (id == FunctionId::IsIn && arguments.size() == 2 && !arguments[0].value->is_literal()) {
    arguments[1].value = fold_candidates(arguments[1].value);
  }
  Named result{nullptr, arguments.empty() ? "literal" : arguments[0].name};
  std::vector<Argument> described;
  described.reserve(arguments.size());
  for (const Named& argument : arguments) {
    described.push_back({argument.value->type, argument.name, std::nullopt, argument.untyped});
    if (argument.value->is_literal()) {
      described.back().literal = Scalar::at(argument.value->values, 0);
    }
    if (result.root.empty()) result.root = argument.root;
  }
  bool chooses_bare_numbers = id == FunctionId::When;
  // The root column of a `when` comes from its branches, never from its conditions.
  for (size_t i = arguments.size(); id == FunctionId::When && i-- > 0;) {
    const bool is_value = i % 2 == 1 || i + 1 == arguments.size();
    if (is_value && !arguments[i].root.empty()) result.root = arguments[i].root;
    if (is_value && !adapts(described[i])) chooses_bare_numbers = false;
  }
  Binding binding = function.bind(described, options);
  if (binding.name) result.name = *binding.name;
  for (size_t i = 0; i < binding.casts.size(); ++i) {
    arguments[i] = converted(std::move(arguments[i]), binding.casts[i],
                             function.has(kPassesValuesOn), written);
  }
  if (const auto* rewrite = std::get_if<Rewrite>(&binding.implementation)) {
    result.value = TreeBinder(arguments, written.call).bind(rewrite->expression).value;
  } else if (id == FunctionId::Cast && binding.type == arguments[0].value->type) {
    result.value = arguments[0].value;
  } else {
    std::vector<BoundPtr> values = values_of(arguments);
    if (binding.fallible && always_fits(id, values, binding.type)) binding.fallible = false;
    result.value = make_call(function, std::move(values), options, std::move(binding), written);
  }
  result.untyped = id != FunctionId::Cast && result.value->is_literal() &&
                   (result.value->type.is_signed_integer() || result.value->type == Float64) &&
                   !described.empty() && std::ranges::all_of(described, &Argument::untyped);
  if (chooses_bare_numbers && result.value->type.is_numeric()) result.untyped = true;
  if (result.value->type == Float64 && weighs_mask(id, described)) result.untyped = true;
  return result;
}

}  // namespace

std::vector<Named> bind_expressions(std::span<const ExprPtr> expressions, const Scope& scope,
                                    std::span<const std::string> hidden) {
  const TreeBinder binder(scope);
  std::vector<Named> bound;
  for (const ExprPtr& expression : expressions) {
    for (const ExprPtr& expanded : expand_selectors(expression, scope.schema, hidden)) {
      bound.push_back(binder.bind(expanded));
      refuse_bad_constants(bound.back().value);
    }
  }
  return bound;
}

std::vector<BoundPtr> values_of(std::span<const Named> expressions) {
  std::vector<BoundPtr> values;
  values.reserve(expressions.size());
  for (const Named& expression : expressions) values.push_back(expression.value);
  return values;
}

BoundPtr bind_call(const std::string& function, const std::vector<BoundPtr>& arguments,
                   const Options& options) {
  std::vector<Named> named;
  named.reserve(arguments.size());
  for (const BoundPtr& argument : arguments) named.push_back({argument, argument->name});
  return bind_function(function, std::move(named), options).value;
}

Named bind_over(const ExprPtr& expression, std::span<const Named> arguments) {
  return TreeBinder(arguments).bind(expression);
}

BoundPtr cast_to(const BoundPtr& value, const DataType& type, bool strict) {
  if (value->type == type) return value;
  if (strict) return converted({value, value->name}, type, /*passed_on=*/false).value;
  return bind_call("cast", {value}, {{"dtype", type}, {"strict", strict}});
}

}  // namespace frazil
