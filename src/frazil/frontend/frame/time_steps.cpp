// Steps over an index that ascends, mostly time.
#include "frazil/base/check.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/common_options.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/interval.h"
#include "frazil/plan/reduction_state.h"

namespace frazil {
namespace {

// A step's `keys` and `index`, as columns of its relation.
class IndexedFrame {
 public:
  IndexedFrame(Plan& plan, Relation& relation, const DeclaredOptions& options, std::string step)
      : plan_(plan), frame_(relation), options_(options), step_(std::move(step)) {
    std::vector<Named> named = bind_expressions(options.list<ExprPtr>("keys"), relation.scope);
    const std::vector<Named> indices =
        bind_expressions(options.list<ExprPtr>("index"), relation.scope);
    if (indices.size() != 1)
      fail<InvalidOperationError>("`{}` needs one index column, not {}", step_, indices.size());
    named.push_back(indices[0]);
    std::vector<BoundPtr> values = values_of(named);
    make_elementwise(plan, relation, values);
    for (size_t i = 0; i + 1 < named.size(); ++i)
      keys.add({named[i].name, values[i]->type}, define(plan, relation, values[i], named[i].name));
    index_name = indices[0].name;
    index = plan.column(define(plan, relation, values.back(), index_name));
    if (!index->type.is_temporal() && !(index->type.is_integer() && index->type.width() <= 8)) {
      fail<InvalidOperationError>(
          "unsupported data type for the index of `{}`: '{}' is {}, not temporal or an integer",
          step_, index_name, index->type.to_string());
    }
    if (const auto position = relation.scope.schema.find(index_name)) {
      relation.scope.schema.set_type(*position, index->type);
      relation.scope.ids[*position] = index->column;
    }
  }

  // Zero if the option is missing.
  Interval interval(const char* name) const {
    if (!options_.has(name)) return {};
    const Interval parsed = Interval::parse(options_.get<std::string>(name));
    if (index->type.is_integer() && (parsed.follows_calendar() || parsed.nanoseconds != 0)) {
      fail<InvalidOperationError>(
          "`{}` duration must be a parsed integer (such as '2i', not '2d') for an index of "
          "integers",
          name);
    }
    if (index->type.is_temporal() && parsed.steps != 0) {
      fail<InvalidOperationError>(
          "`{}` duration may not be a parsed integer (use '2d', not '2i') for a temporal index",
          name);
    }
    return parsed;
  }

  Interval positive_interval(const char* name) const {
    const Interval parsed = interval(name);
    if (parsed.is_zero() || parsed.is_negative())
      fail<ComputeError>("the '{}' argument of `{}` must be strictly positive", name, step_);
    return parsed;
  }

  void check_order(bool refuses_nulls) {
    extend(plan_, frame_, CheckOrder{keys.ids, index->column, step_, refuses_nulls});
  }

  // The index as the grid's functions take it. A Date counts in finer steps.
  BoundPtr ticks() const {
    return cast_to(index, index->type == Date        ? Datetime()
                          : index->type.is_integer() ? Int64
                                                     : index->type);
  }

  BoundPtr in_groups(const BoundPtr& value) const {
    std::vector<BoundPtr> arguments{value};
    for (const ColumnId key : keys.ids) arguments.push_back(plan_.column(key));
    return keys.ids.empty() ? value : bind_call("over", arguments);
  }

  std::vector<Named> aggregations() const {
    std::vector<std::string> hidden = keys.schema.names();
    hidden.push_back(index_name);
    return bind_expressions(options_.list<ExprPtr>("exprs"), frame_.scope, hidden);
  }

  ColumnId explode(const BoundPtr& lists) {
    const ColumnId list = define(plan_, frame_, lists, index_name);
    const ColumnId element = plan_.add_column({index_name, lists->type.inner()});
    extend(plan_, frame_,
           Explode{{list}, {element}, /*empty_as_null=*/false, /*keep_nulls=*/false});
    return element;
  }

  Scope keys;
  BoundPtr index;
  std::string index_name;

 private:
  Plan& plan_;
  Relation& frame_;
  const DeclaredOptions& options_;
  std::string step_;
};

void add_column(Plan& plan, Relation& relation, Scope& scope, const std::string& name,
                const BoundPtr& value) {
  scope.add({name, value->type}, define(plan, relation, value, name));
}

void sort_ascending(Plan& plan, Relation& relation, const std::vector<ColumnId>& keys) {
  if (!keys.empty()) extend(plan, relation, Sort{keys, std::vector<SortOrder>(keys.size())});
}

struct WindowShape {
  bool is_single;       // No row is in two windows.
  bool needs_earliest;  // Where the windows lie depends on a group's first value.
};

WindowShape shape_of(const IndexedFrame& rows, const DeclaredOptions& options) {
  const Interval every = rows.positive_interval("every");
  const Interval period = options.has("period") ? rows.interval("period") : every;
  const Interval offset = rows.interval("offset");
  if (period.is_negative())
    fail<ComputeError>("the 'period' of `group_by_dynamic` cannot be negative");
  const auto parts = [](const Interval& of) {
    return std::tuple(of.months, of.weeks, of.days, of.nanoseconds, of.steps);
  };
  const std::string& zone = rows.index->type.time_zone();
  const bool has_even_days = zone.empty() || zone == "UTC";
  const auto is_even = [&](const Interval& of) {
    return of.months == 0 && (has_even_days || !of.follows_calendar());
  };
  const auto length = [](const Interval& of) {
    return (int128_t{of.weeks} * 7 + of.days) * kNanosecondsPerDay + of.nanoseconds + of.steps;
  };
  const bool is_shorter = is_even(every) && is_even(period) && length(period) < length(every);
  const bool is_single =
      is_shorter || (parts(period) == parts(every) && options.get<std::string>("closed") != "both");
  const bool is_aligned = (has_even_days && is_even(every) && is_even(offset)) ||
                          (offset.is_zero() && every.nanoseconds == 0);
  return {is_single, !is_single || !is_aligned || options.get<std::string>("start_by") != "window"};
}

// The rows of a pane are in the same windows. So where the groups only reduce, each pane is reduced
// once, and its state takes the place of its rows:
//   AGGREGATE BY start <- EXPLODE starts   ->   AGGREGATE BY start <- EXPLODE <- AGGREGATE BY pane
void reduce_panes_first(Plan& plan, Node& groups, Node& starts, std::vector<ColumnId> pane_keys) {
  if (!groups.as<Aggregate>()->is_streaming() || groups.reads_order()) return;
  Aggregate partial = split_off_partial(plan, *groups.as<Aggregate>(), std::nullopt);
  std::ranges::sort(pane_keys);
  pane_keys.erase(std::unique(pane_keys.begin(), pane_keys.end()), pane_keys.end());
  partial.keys = std::move(pane_keys);
  starts.inputs[0] = plan.add(std::move(partial), {starts.inputs[0]});
}

// Each row is given the start of each window that holds it, and is then grouped as by any key.
Relation resolve_group_by_dynamic(Plan& plan, std::span<Relation> inputs,
                                  const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  IndexedFrame rows(plan, relation, options, "group_by_dynamic");
  const DataType& type = rows.index->type;
  if (type != Date && type != Int32 && type != Int64 && type.id() != TypeId::Datetime) {
    fail<ComputeError>(
        "the index of `group_by_dynamic` must be Date, Datetime, Int32 or Int64, not {}",
        type.to_string());
  }
  const WindowShape shape = shape_of(rows, options);
  Options grid = options.given_among(common_options::window_grid());
  std::vector<BoundPtr> arguments{rows.ticks()};
  if (shape.needs_earliest) {
    arguments.push_back(rows.in_groups(bind_call("min", {rows.ticks()})));
    make_elementwise(plan, relation, arguments);
  }
  rows.check_order(/*refuses_nulls=*/true);
  grid.set("is_single", shape.is_single);
  std::vector<ColumnId> pane_keys = rows.keys.ids;
  if (!shape.is_single) {
    arguments[0] = bind_call("window_pane", arguments, grid);
    for (BoundPtr& argument : arguments) {
      pane_keys.push_back(define(plan, relation, argument, rows.index_name));
      argument = plan.column(pane_keys.back());
    }
    extend(plan, relation, Filter{{bind_call("is_not_null", {arguments[0]})}});
  }
  extend(plan, relation, Compute{});
  Node& finding_starts = *relation.node;
  const BoundPtr starts = bind_call("window_starts", arguments, grid);
  const BoundPtr start = plan.column(
      shape.is_single ? define(plan, relation, starts, rows.index_name) : rows.explode(starts));
  if (shape.is_single) extend(plan, relation, Filter{{bind_call("is_not_null", {start})}});

  const std::vector<Named> named = rows.aggregations();
  std::vector<BoundPtr> values = values_of(named);
  for (BoundPtr& value : values) {
    if (value->length != ResultLength::One) value = bind_call("implode", {value});
  }
  const size_t label = options.choice("label");
  const bool has_boundaries = options.get<bool>("include_boundaries");
  const bool keeps_earliest = shape.needs_earliest && (label == 1 || has_boundaries);
  if (keeps_earliest) values.push_back(bind_call("min", {arguments[1]}));
  if (label == 2) values.push_back(bind_call("min", {rows.index}));
  std::vector<ColumnId> keys = rows.keys.ids;
  keys.push_back(start->column);
  aggregate(plan, relation, keys, values);
  if (!shape.is_single)
    reduce_panes_first(plan, *relation.node, finding_starts, std::move(pane_keys));
  sort_ascending(plan, relation, keys);

  Scope scope = rows.keys;
  const BoundPtr end =
      bind_call("window_end", {start, keeps_earliest ? values[named.size()] : start}, grid);
  if (has_boundaries) {
    const DataType& bound_type = type == Date ? start->type : type;
    add_column(plan, relation, scope, "_lower_boundary", cast_to(start, bound_type));
    add_column(plan, relation, scope, "_upper_boundary", cast_to(end, bound_type));
  }
  add_column(plan, relation, scope, rows.index_name,
             label == 2 ? values.back() : cast_to(label == 0 ? start : end, type));
  for (size_t i = 0; i < named.size(); ++i)
    add_column(plan, relation, scope, named[i].name, values[i]);
  return {relation.node, std::move(scope)};
}

Relation resolve_rolling(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  IndexedFrame rows(plan, relation, options, "rolling");
  rows.positive_interval("period");
  rows.interval("offset");
  rows.check_order(/*refuses_nulls=*/true);
  Options windows{{"window_size", options.get<std::string>("period")},
                  {"closed", options.get<std::string>("closed")},
                  {"min_samples", 0}};
  if (const Option* offset = options.find("offset")) windows.set("offset", *offset);
  const std::vector<Named> named = rows.aggregations();
  std::vector<BoundPtr> values;
  values.reserve(named.size());
  for (const Named& aggregation : named)
    values.push_back(
        rows.in_groups(bind_call("rolling", {aggregation.value, rows.index}, windows)));
  make_elementwise(plan, relation, values);
  Scope scope = rows.keys;
  add_column(plan, relation, scope, rows.index_name, rows.index);
  for (size_t i = 0; i < named.size(); ++i)
    add_column(plan, relation, scope, named[i].name, values[i]);
  sort_ascending(plan, relation, rows.keys.ids);
  return {relation.node, std::move(scope)};
}

// Each group's grid of values, joined with its rows.
Relation resolve_upsample(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Duplicate copy = duplicate(plan, inputs[0]);
  IndexedFrame rows(plan, inputs[0], options, "upsample");
  const ColumnId row_ticks = define(plan, inputs[0], rows.ticks(), rows.index_name);

  Relation& relation = copy.relation;
  IndexedFrame grid(plan, relation, options, "upsample");
  if (grid.index->type == Time || grid.index->type.id() == TypeId::Duration) {
    fail<ComputeError>("`upsample` is not supported for an index of type {}",
                       grid.index->type.to_string());
  }
  grid.positive_interval("every");
  grid.check_order(/*refuses_nulls=*/false);
  std::vector<BoundPtr> ends{bind_call("min", {grid.ticks()}), bind_call("max", {grid.ticks()})};
  aggregate(plan, relation, grid.keys.ids, ends, /*maintain_order=*/true);
  const BoundPtr is_empty =
      bind_call("fail_where", {bind_call("is_null", {ends[0]})},
                {{"message", "cannot determine upsample boundaries: all elements are null"}});
  extend(plan, relation, Filter{{bind_call("not", {is_empty})}});
  const Options steps{{"every", options.get<std::string>("every")}, {"start_by", "datapoint"}};
  const ColumnId point = grid.explode(bind_call("grid_points", ends, steps));

  Join join{.kind = JoinKind::Left,
            .left_keys = grid.keys.ids,
            .right_keys = rows.keys.ids,
            .nulls_equal = true,
            .keeps_order = true};
  join.left_keys.push_back(point);
  join.right_keys.push_back(row_ticks);
  Relation result{plan.add(std::move(join), {relation.node, inputs[0].node}), {}};
  const BoundPtr index = cast_to(plan.column(point), grid.index->type);
  if (grid.keys.ids.empty()) add_column(plan, result, result.scope, grid.index_name, index);
  const Scope& input = inputs[0].scope;
  for (size_t i = 0; i < input.ids.size(); ++i) {
    const std::string& name = input.schema[i].name;
    if (const auto key = grid.keys.schema.find(name)) {
      result.scope.add(input.schema[i], grid.keys.ids[*key]);
    } else if (name != grid.index_name) {
      result.scope.add(input.schema[i], input.ids[i]);
    } else if (!grid.keys.ids.empty()) {
      add_column(plan, result, result.scope, name, index);
    }
  }
  return result;
}

// Nulls come last from a relation that does not start with one.
Relation resolve_merge_sorted(Plan& plan, std::span<Relation> inputs,
                              const DeclaredOptions& options) {
  const Schema& schema = inputs[0].scope.schema;
  const std::vector<std::string> keys = options.list<std::string>("key");
  if (keys.empty()) fail<InvalidOperationError>("`merge_sorted` needs at least one key");
  Union stack;
  Relation result;
  std::vector<Node*> nodes;
  for (Relation& relation : inputs) {
    if (relation.scope.schema != schema)
      fail<SchemaError>("`merge_sorted` needs frames whose columns have the same names and types");
    const BoundPtr is_null =
        bind_call("is_null", {relation.scope.column(schema.index_of(keys[0]))});
    BoundPtr is_last = bind_call("gt", {is_null, bind_call("first", {is_null})});
    make_elementwise(plan, relation, {&is_last, 1});
    stack.sources.push_back(relation.scope.ids);
    stack.sources.back().push_back(define(plan, relation, is_last, "is last"));
    nodes.push_back(relation.node);
  }
  for (const Field& field : schema) result.scope.add(field, plan.add_column(field));
  stack.ids = result.scope.ids;
  stack.ids.push_back(plan.add_column({"is last", Boolean}));
  std::vector<ColumnId> by{stack.ids.back()};
  for (const std::string& key : keys) by.push_back(stack.ids[schema.index_of(key)]);
  result.node = plan.add(std::move(stack), std::move(nodes));
  sort_ascending(plan, result, by);
  return result;
}

const StepFamily kSteps{
    {"group_by_dynamic", resolve_group_by_dynamic,
     common_options::window_grid() + OptionSpecs{expressions("index"),
                                                 expressions("keys"),
                                                 expressions("exprs"),
                                                 one_of("label", {"left", "right", "datapoint"}),
                                                 {"include_boundaries", false}}},
    {"rolling",
     resolve_rolling,
     {expressions("index"),
      expressions("keys"),
      expressions("exprs"),
      required("period", OptionKind::Text),
      {"offset", OptionKind::Text},
      common_options::closed("right")}},
    {"upsample",
     resolve_upsample,
     {expressions("index"), expressions("keys"), required("every", OptionKind::Text)}},
    {"merge_sorted", resolve_merge_sorted, {{"key", OptionKind::Texts}}}};

}  // namespace
}  // namespace frazil
