// Reductions that can slide become the rolling functions, which take constant time for each row:
//   (x * y).sum() / y.sum()   ->   (x * y).rolling_sum_by(t) / y.rolling_sum_by(t)
// Anything else is evaluated with each window as a segment.
#include "frazil/expr/rolling.h"

#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/registry.h"
#include "frazil/function/window/window_bounds.h"

namespace frazil {
namespace {

// Windows overlap, so their rows are copied out only about this many at a time.
constexpr size_t kRowsAtOnce = size_t{1} << 16;

bool reads_plain_rows(const Bound& call) {
  return call.arguments.size() == 1 && call.arguments[0]->elementwise &&
         call.arguments[0]->length == ResultLength::Same;
}

BoundPtr sliding_form(const BoundPtr& part, const BoundPtr& index, Options options) {
  const auto slide = [&](const std::string& name, const BoundPtr& values) {
    return bind_call("rolling_" + name + "_by", {values, index}, options);
  };
  if (part->is_call(FunctionId::Len) && part->arguments.empty())
    return slide("sum", bind_call("is_not_null", {index}));
  if (!reads_plain_rows(*part)) return nullptr;
  const BoundPtr& values = part->arguments[0];
  if (part->is_call(FunctionId::Count)) return slide("sum", bind_call("is_not_null", {values}));
  if (!values->type.is_numeric()) return nullptr;
  if (part->is_call(FunctionId::ExactSum)) {
    options.set("overflow", "wrap");
    return slide("sum", cast_to(values, part->type));
  }
  if (part->is_call(FunctionId::Var) || part->is_call(FunctionId::Std)) {
    options.set("ddof", part->declared_options().get<double>("ddof"));
  } else if (part->is_call(FunctionId::Min) || part->is_call(FunctionId::Max)) {
    if (values->type.is_float()) {
      // In a reduction, NaN counts only where there is no number.
      const BoundPtr numbers = bind_call("fill_nan", {values, bound_literal(Scalar())});
      return bind_call("coalesce", {slide(part->name, numbers), slide(part->name, values)});
    }
  } else if (!part->is_call(FunctionId::Sum) && !part->is_call(FunctionId::Median)) {
    return nullptr;
  }
  return slide(part->name, values);
}

class WindowEvaluator {
 public:
  WindowEvaluator(BoundPtr part, WindowPlan plan)
      : part_(std::move(part)), plan_(std::move(plan)), ids_(columns_of(part_)) {
    const bool picks = (part_->is_call(FunctionId::First) || part_->is_call(FunctionId::Last)) &&
                       reads_plain_rows(*part_) &&
                       !part_->declared_options().get<bool>("ignore_nulls");
    only_first_ = picks && part_->is_call(FunctionId::First);
    only_last_ = picks && part_->is_call(FunctionId::Last);
  }

  // The arguments are the index, the columns that are read, and the index again. A row whose result
  // is not wanted has a null in the first, and gets an empty window.
  Column operator()(Segments arguments) const {
    const Windows windows = plan_.windows(arguments);
    ColumnsById columns;
    for (size_t i = 0; i < ids_.size(); ++i)
      columns[ids_[i]] = windows.to_positions(arguments[i + 1].values);
    const Column wanted = windows.to_positions(arguments[0].values);
    std::vector<Column> pieces;
    for (size_t next = 0; next < windows.size();) {
      RowPicker picker;
      for (size_t rows = 0; next < windows.size() && rows < kRowsAtOnce; ++next) {
        size_t count = wanted.is_valid(next) ? windows.ends[next] - windows.starts[next] : 0;
        if (only_first_ || only_last_) count = std::min<size_t>(count, 1);
        picker.pick_range(only_last_ ? windows.ends[next] - count : windows.starts[next], count);
        picker.close_segment();
        rows += count + 1;
      }
      const Segmented picked = picker.finish();
      ColumnsById gathered;
      for (const auto& [id, column] : columns)
        gathered[id] = take(column, Indices(picked.values.buffer()));
      pieces.push_back(compact(evaluate_segments({&part_, 1}, gathered, picked.offsets)[0].values));
    }
    return windows.to_rows(concat_columns(part_->type, pieces));
  }

 private:
  BoundPtr part_;
  WindowPlan plan_;
  std::vector<ColumnId> ids_;
  bool only_first_;
  bool only_last_;
};

BoundPtr window_by_window(const BoundPtr& part, const BoundPtr& index, const Options& options) {
  const Argument described{index->type};
  const Function& rolling = Registry::instance().at("rolling");
  const WindowPlan plan({"rolling_by", {&described, 1}, rolling.read(options)});
  auto node = std::make_shared<Bound>();
  node->type = part->type;
  node->name = rolling.name;
  node->options = options;
  // The expression is hidden in the kernel, so these options keep calls on different expressions
  // from being merged as equal.
  node->options.set("of", to_string(part));
  node->options.set("hash", static_cast<int64_t>(part->hash));
  Option::List series;
  std::unordered_map<ColumnId, BoundPtr> columns;
  for_each_node({&part, 1}, [&](const BoundPtr& leaf) {
    if (leaf->is_column()) columns[leaf->column] = leaf;
    if (leaf->kind == Bound::Kind::Series) series.emplace_back(leaf->values);
    return true;
  });
  if (!series.empty()) node->options.set("series", series);
  node->arguments = {index};
  for (const ColumnId id : columns_of(part)) node->arguments.push_back(columns[id]);
  node->arguments.push_back(index);
  const Binding binding = plan.in_pieces(for_each_row(part->type, WindowEvaluator(part, plan)));
  node->implementation = std::make_shared<Bound::Implementation>(Bound::Implementation{
      std::get<WholeSegment>(binding.implementation), /*fallible=*/true, /*reads_order=*/true});
  return complete(std::move(node));
}

}  // namespace

BoundPtr bind_rolling(const BoundPtr& inner, const BoundPtr& index, const Options& given) {
  const DeclaredOptions declared = Registry::instance().at("rolling").read(given);
  declared.check("rolling");
  Options options = given;
  // The functions that slide have other defaults for this.
  options.set("min_samples", declared.get<int64_t>("min_samples"));
  options.set("refuses_nulls", true);
  const BoundPtr value = inner->length == ResultLength::One ? inner : bind_call("implode", {inner});
  if (value->elementwise) return window_by_window(value, index, options);
  return replace_nodes(value, [&](const BoundPtr& part) -> BoundPtr {
    if (part->elementwise) return part;
    if (part->as<Elementwise>() != nullptr) return nullptr;
    const BoundPtr sliding = sliding_form(part, index, options);
    return sliding && sliding->type == part->type ? sliding
                                                  : window_by_window(part, index, options);
  });
}

}  // namespace frazil
