// Each part of the aggregate that reads many rows becomes a function of frames:
//   x.sum() / x.count()   ->   framed.sum(frame, x) / framed.count(frame, x)
// A part that has no such form, as when it makes a list, is evaluated with each frame as a segment.
#include "frazil/expr/framing.h"

#include "frazil/base/tree.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/sort_flags.h"
#include "frazil/function/window/frame_reduction.h"
#include "frazil/function/window/frame_statistics.h"

namespace frazil {
namespace {

// Frames overlap, so their rows are copied out only about this many at a time.
constexpr size_t kRowsAtOnce = size_t{1} << 16;

// An aggregate's arguments as values of the segment's own rows, with what FILTER, ORDER BY and
// DISTINCT did to them set apart. SQL applies those clauses to all arguments alike.
struct Inputs {
  explicit Inputs(std::span<const BoundPtr> arguments) {
    for (const BoundPtr& argument : arguments) {
      values.push_back(fold_tree<BoundPtr>(
          argument,
          [](const BoundPtr& node) {
            return node->elementwise ? std::span<const BoundPtr>() : bound_arguments(node);
          },
          [&](const BoundPtr& node, std::vector<BoundPtr> plain) {
            return node->elementwise ? node : set_apart(node, std::move(plain));
          }));
    }
  }

  bool are_elementwise() const {
    return kept->elementwise && std::ranges::all_of(values, &Bound::elementwise);
  }

  // What a reduction that reads order takes as its last argument.
  BoundPtr positions(const BoundPtr& rows) const {
    if (order_keys.empty()) return cast_to(bind_call("row_place", {rows}), UInt64);
    const BoundPtr order = bind_call("arg_sort_by", order_keys,
                                     {{"descending", descending}, {"nulls_last", nulls_last}});
    return cast_to(bind_call("arg_sort", {order}), UInt64);
  }

  std::vector<BoundPtr> values;
  BoundPtr kept = bound_literal(true);
  BoundPtr distinct_by;
  std::vector<BoundPtr> order_keys;
  std::vector<bool> descending;
  std::vector<bool> nulls_last;

 private:
  BoundPtr set_apart(const BoundPtr& node, std::vector<BoundPtr> arguments) {
    if (node->is_call(FunctionId::Filter)) {
      kept = kept->is_literal() && kept->values.is_valid(0) && kept->values.bits()[0]
                 ? arguments[1]
                 : bind_call("and", {kept, arguments[1]});
    } else if (node->is_call(FunctionId::Unique)) {
      distinct_by = arguments[0];
    } else if (node->name == "is_first_distinct") {
      distinct_by = arguments[0];
      return bound_literal(true);
    } else if (node->is_call(FunctionId::SortBy)) {
      // An earlier sort only breaks the ties of a later one.
      const auto orders = sort_orders(node->declared_options(), arguments.size() - 1);
      for (size_t i = orders.size(); i-- > 0;) {
        order_keys.insert(order_keys.begin(), arguments[i + 1]);
        descending.insert(descending.begin(), orders[i].descending);
        nulls_last.insert(nulls_last.begin(), orders[i].nulls_last);
      }
    } else {
      return with_arguments(node, std::move(arguments));
    }
    return arguments[0];
  }
};

// One result for each frame.
using FrameKernel = std::function<Column(Columns values, const Bitmap& kept, const Frames&)>;

class Framer {
 public:
  explicit Framer(std::span<const BoundPtr> frame) : frame_(frame) {}

  BoundPtr bind(const BoundPtr& part) const {
    const bool is_mode = part->is_call(FunctionId::First) && part->arguments[0]->name == "mode" &&
                         part->arguments[0]->kind == Bound::Kind::Call;
    Inputs inputs(is_mode ? part->arguments[0]->arguments : part->arguments);
    BoundPtr framed;
    if (!inputs.are_elementwise()) return frame_by_frame(part);
    if (!is_mode && part->as<Reduction>() != nullptr) {
      framed = reduction(*part, inputs);
    } else if (!is_mode) {
      framed = statistic(*part, inputs, statistic_of(part));
    } else if (!inputs.distinct_by && inputs.order_keys.empty()) {
      framed = statistic(*part->arguments[0], inputs, modes_of_frames);
    }
    return framed ? framed : frame_by_frame(part);
  }

 private:
  // `options` must tell apart calls of one name and arguments, lest they be merged as equal.
  BoundPtr call_like(const Bound& part, Options options, const Inputs& inputs, FrameKernel kernel,
                     bool reads_order, Piecewise piecewise = {Piecewise::FrameReach{}}) const {
    const bool is_distinct = inputs.distinct_by != nullptr;
    auto node = std::make_shared<Bound>();
    node->type = part.type;
    node->name = (is_distinct ? "framed_distinct." : "framed.") + part.name;
    node->options = std::move(options);
    node->arguments.assign(frame_.begin(), frame_.end());
    node->arguments.push_back(inputs.kept);
    node->arguments.insert(node->arguments.end(), inputs.values.begin(), inputs.values.end());
    if (is_distinct) node->arguments.push_back(inputs.distinct_by);
    const auto on_segments = [kernel = std::move(kernel), is_distinct](Segments in) {
      const auto for_each_row = [&](const Segmented& argument) {
        return flatten(broadcast_to(argument, in[0].offsets));
      };
      Frames frames = Frames::of_arguments(in);
      if (is_distinct) frames.distinct_by = for_each_row(in.back());
      std::vector<Column> columns;
      for (size_t i = kFrameArguments + 1; i < in.size() - (is_distinct ? 1 : 0); ++i)
        columns.push_back(for_each_row(in[i]));
      const Segmented& mask = in[kFrameArguments];
      const bool keeps_all = true_rows(mask.values).size() == mask.values.size();
      const Bitmap kept = keeps_all ? Bitmap() : true_bits(for_each_row(mask));
      return Segmented{frames.for_rows(kernel(columns, kept, frames)), in[0].offsets};
    };
    const bool is_call = part.implementation != nullptr;
    node->implementation = std::make_shared<Bound::Implementation>(Bound::Implementation{
        WholeSegment{ResultLength::Same, on_segments,
                     std::make_shared<Piecewise>(std::move(piecewise))},
        part.fallible, reads_order, is_call ? part.implementation->location : SourceLocation()});
    return complete(std::move(node));
  }

  BoundPtr reduction(const Bound& part, Inputs inputs) const {
    const Reduction& reduction = *part.as<Reduction>();
    if (part.implementation->reads_order) {
      if (inputs.distinct_by) return nullptr;
      inputs.values.push_back(inputs.positions(frame_[0]));
    }
    if (inputs.distinct_by) {
      const auto kernel = [reduction](Columns in, const Bitmap& kept, const Frames& frames) {
        return reduce_distinct_in_frames(reduction, in, kept, frames);
      };
      return call_like(part, part.options, inputs, kernel, /*reads_order=*/false);
    }
    const auto kernel = [reduction](Columns in, const Bitmap& kept, const Frames& frames) {
      return reduce_frames(reduction, states_of_rows(reduction, in, kept, frames.rows()), frames);
    };
    return call_like(part, part.options, inputs, kernel,
                     /*reads_order=*/false, {Piecewise::Framed{reduction}});
  }

  // A median or quantile is the function itself, on the one or two values that decide it.
  static FrameStatistic statistic_of(const BoundPtr& part) {
    const bool is_median = part->is_call(FunctionId::Median);
    if (!is_median && !part->is_call(FunctionId::Quantile))
      return frame_statistic(part->name, part->options);
    const Bound& wanted = *part->arguments.back();
    if (!is_median &&
        (!wanted.is_literal() || wanted.type != Float64 || !wanted.values.is_valid(0)))
      return {};
    const double quantile = is_median ? 0.5 : wanted.values.values<double>()[0];
    if (!(quantile >= 0 && quantile <= 1)) return {};
    const Interpolation interpolation =
        is_median ? Interpolation::Linear : interpolation_of(part->declared_options());
    return [=](const Column& values, const Bitmap& kept, const Frames& frames) {
      const auto [pairs, shares] =
          quantile_pairs_of_frames(values, kept, frames, quantile, interpolation);
      return part->as<WholeSegment>()->kernel(std::array{pairs, shares}).values;
    };
  }

  BoundPtr statistic(const Bound& part, const Inputs& inputs, FrameStatistic statistic) const {
    if (!statistic) return nullptr;
    const auto kernel = [statistic = std::move(statistic)](Columns in, const Bitmap& kept,
                                                           const Frames& frames) {
      return statistic(in[0], kept, frames);
    };
    return call_like(part, part.options, inputs, kernel, part.implementation->reads_order);
  }

  BoundPtr frame_by_frame(const BoundPtr& part) const {
    std::vector<BoundPtr> columns;
    for_each_node({&part, 1}, [&](const BoundPtr& node) {
      if (node->is_column() && std::ranges::count(columns, node->column, &Bound::column) == 0)
        columns.push_back(node);
      return true;
    });
    const auto kernel = [part, columns](Columns in, const Bitmap& /*kept*/, const Frames& frames) {
      std::vector<Column> pieces;
      for (size_t next = 0; next < frames.size();) {
        RowPicker picker;
        for (size_t rows = 0; next < frames.size() && rows < kRowsAtOnce; ++next, ++rows) {
          for (const Frames::Run& run : frames.runs) {
            picker.pick_range(run.starts[next], run.ends[next] - run.starts[next]);
            rows += run.ends[next] - run.starts[next];
          }
          picker.close_segment();
        }
        const Segmented picked = picker.finish();
        ColumnsById gathered;
        for (size_t i = 0; i < in.size(); ++i)
          gathered[columns[i]->column] = take(in[i], Indices(picked.values.buffer()));
        pieces.push_back(
            compact(evaluate_segments({&part, 1}, gathered, picked.offsets)[0].values));
      }
      return concat_columns(part->type, pieces);
    };
    const Options options{{"of", to_string(part)}, {"hash", static_cast<int64_t>(part->hash)}};
    return call_like(*part, options, Inputs(columns), kernel, part->reads_order);
  }

  std::span<const BoundPtr> frame_;
};

}  // namespace

BoundPtr bind_framed(const BoundPtr& aggregate, std::span<const BoundPtr> frame) {
  std::vector<BoundPtr> typed{frame[0]};
  for (const BoundPtr& argument : frame.subspan(1)) typed.push_back(cast_to(argument, Int64));
  const Framer framer(typed);
  return replace_nodes(aggregate, [&](const BoundPtr& part) -> BoundPtr {
    if (part->elementwise) return part;
    return part->as<Elementwise>() != nullptr ? nullptr : framer.bind(part);
  });
}

}  // namespace frazil
