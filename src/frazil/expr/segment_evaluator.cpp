#include "frazil/expr/segment_evaluator.h"

#include <memory>
#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/partition.h"
#include "frazil/algorithm/sort.h"
#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/bounded_evaluator.h"
#include "frazil/expr/repeating.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/segments.h"
#include "frazil/function/sort_flags.h"

namespace frazil {
namespace {

// Long columns go through kernels in blocks, so that a stop is noticed soon.
constexpr size_t kBlockRows = size_t{1} << 18;
// For fewer rows, compiling an evaluator would take longer than the calls.
constexpr size_t kFewRowsForParts = 256;

template <typename Visit>
void for_each_block(Batch rows, const Visit& visit) {
  if (rows.rows > 0 && rows.rows <= kBlockRows) return visit(0, std::move(rows));
  for (size_t first = 0; first < rows.rows; first += kBlockRows) {
    check_stop();
    visit(first, rows.slice(first, std::min(kBlockRows, rows.rows - first)));
  }
}

class SegmentEvaluator {
 public:
  SegmentEvaluator(const ColumnsById& columns, const Indices& offsets)
      : columns_(columns), offsets_(offsets), segments_(offsets.size() - 1) {}

  Segmented evaluate(const BoundPtr& expression) {
    return fold_tree<Segmented>(
        interner_.intern(expression),
        [&](const BoundPtr& node) {
          if (runs_in_parts(*node)) return std::span<const BoundPtr>();
          // A window's expression runs on other segments.
          return bound_arguments(node).subspan(node->kind == Bound::Kind::Window ? 1 : 0);
        },
        [&](const BoundPtr& node, std::vector<Segmented> arguments) {
          check_stop();
          if (runs_in_parts(*node)) return evaluate_in_parts(node);
          try {
            return evaluate_node(*node, std::move(arguments));
          } catch (Error& error) {
            if (node->kind == Bound::Kind::Call && !error.is_placed()) blame(error, *node);
            throw;
          }
        },
        results_);
  }

 private:
  size_t rows() const { return offsets_[segments_]; }

  // Whether a call's arguments are lists or texts that other calls make, and so may be far larger
  // than the rows that they come from. They are then made for only some rows at a time.
  bool runs_in_parts(const Bound& node) const {
    const auto is_made = [](const BoundPtr& argument) {
      return argument->kind == Bound::Kind::Call && argument->type.storage() >= Storage::View;
    };
    return node.elementwise && node.length == ResultLength::Same && !node.has_callback &&
           rows() > kFewRowsForParts && std::ranges::any_of(node.arguments, is_made);
  }

  Segmented evaluate_in_parts(const BoundPtr& node) const {
    const std::vector<ColumnId> ids = columns_of(node);
    Batch input{rows(), {}};
    for (const ColumnId id : ids) input.columns.push_back(columns_.at(id));
    BoundedEvaluator evaluator(ids, {&node, 1});
    std::vector<Column> pieces;
    for_each_block(std::move(input), [&](size_t /*first*/, const Batch& block) {
      pieces.push_back(evaluator.run(block).columns[0]);
    });
    return {concat_columns(node->type, pieces), offsets_};
  }

  Segmented scalars(Column values) {
    if (unit_offsets_.empty()) unit_offsets_ = Indices::range(0, segments_ + 1);
    return {std::move(values), unit_offsets_};
  }

  Segmented evaluate_node(const Bound& node, std::vector<Segmented> arguments) {
    switch (node.kind) {
      case Bound::Kind::Column: return {flatten(columns_.at(node.column)), offsets_};
      case Bound::Kind::Literal: return scalars(Column::constant(node.values, segments_));
      case Bound::Kind::Series: return repeat_series(node.values);
      case Bound::Kind::Window: return evaluate_window(node, arguments);
      case Bound::Kind::Call: break;
    }
    if (node.as<Elementwise>() != nullptr) return evaluate_elementwise(node, arguments);
    if (node.as<Reduction>() != nullptr) return evaluate_reduction(node, arguments);
    if (segments_ == 0) return {Column::empty(node.type), offsets_};
    for (Segmented& argument : arguments) argument.values = flatten(argument.values);
    Segmented result = node.as<WholeSegment>()->kernel(arguments);
    if (result.values.type() != node.type || result.count() != segments_ ||
        result.values.size() != result.offsets[segments_]) {
      fail<InternalError>("`{}` did not give {} segments of {}", node.name, segments_,
                          node.type.to_string());
    }
    return result;
  }

  Segmented repeat_series(const Column& values) const {
    if (segments_ == 1) return {values, single_segment(values.size())};
    if (values.size() * segments_ > kMaxColumnRows) {
      fail<ComputeError>("this expression handles at most {} rows at once", kMaxColumnRows);
    }
    Vector<uint32_t> repeated(values.size() * segments_);
    Vector<uint32_t> ends(segments_ + 1, 0);
    for (size_t segment = 0; segment < segments_; ++segment) {
      ends[segment + 1] = ends[segment] + static_cast<uint32_t>(values.size());
      std::iota(repeated.data() + ends[segment], repeated.data() + ends[segment + 1], 0U);
    }
    return {take(values, std::move(repeated)), std::move(ends)};
  }

  // Constants stay constants, as kernels that were bound to a literal expect.
  static std::pair<std::vector<Column>, Indices> align(const Bound& node,
                                                       std::span<const Segmented> arguments) {
    std::vector<Segmented> varying;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!node.arguments[i]->is_literal()) varying.push_back(arguments[i]);
    }
    varying = varying.empty() ? std::vector{arguments[0]} : broadcast(varying);
    std::vector<Column> columns;
    size_t next = 0;
    for (const BoundPtr& argument : node.arguments) {
      columns.push_back(argument->is_literal()
                            ? Column::constant(argument->values, varying[0].values.size())
                            : varying[next++].values);
    }
    return {std::move(columns), varying[0].offsets};
  }

  static Segmented evaluate_elementwise(const Bound& node, std::span<const Segmented> arguments) {
    auto [columns, offsets] = align(node, arguments);
    const size_t total = columns[0].size();
    Elementwise kernel = *node.as<Elementwise>();
    if (total <= kBlockRows) return {apply_elementwise(node, kernel, columns, total), offsets};
    std::vector<Column> pieces;
    for_each_block({total, columns}, [&](size_t /*first*/, Batch block) {
      pieces.push_back(apply_elementwise(node, kernel, block.columns, block.rows));
    });
    return {concat_columns(node.type, pieces), offsets};
  }

  Segmented evaluate_reduction(const Bound& node, std::span<const Segmented> arguments) {
    auto [columns, offsets] =
        arguments.empty() ? std::pair(std::vector<Column>(), offsets_) : align(node, arguments);
    const size_t total = offsets[segments_];
    for (Column& column : columns) column = flatten(column);
    if (node.implementation->reads_order) columns.push_back(positions_from(0, total));
    const auto accumulator = node.as<Reduction>()->make_accumulator();
    accumulator->resize(segments_);
    if (segments_ > 1 && (total >= segments_ * kLongRun || are_even(offsets))) {
      update_by_runs(*accumulator, {total, columns}, offsets);
    } else {
      const Vector<uint32_t> ids = segments_ == 1 ? Vector<uint32_t>() : segment_ids(offsets);
      for_each_block({total, columns}, [&](size_t first, const Batch& block) {
        accumulator->update(block.columns, segments_ == 1 ? nullptr : &ids[first], block.rows);
      });
    }
    return scalars(accumulator->finish());
  }

  // The ends of short runs are foreseen if all are equally long, as Arrays are.
  static bool are_even(const Indices& offsets) {
    return std::ranges::adjacent_find(offsets, [width = offsets[1]](uint32_t start, uint32_t end) {
             return end - start != width;
           }) == offsets.end();
  }

  static void update_by_runs(Accumulator& accumulator, const Batch& rows, const Indices& offsets) {
    if (rows.rows <= kBlockRows) return accumulator.update_runs(rows.columns, offsets, 0);
    for_each_block(rows, [&](size_t first, const Batch& block) {
      const uint32_t* from = std::ranges::upper_bound(offsets, first) - 1;
      const uint32_t* to = std::ranges::lower_bound(offsets, first + block.rows) + 1;
      Vector<uint32_t> own(to - from);
      std::transform(from, to, own.begin(), [&](size_t offset) {
        return std::clamp(offset, first, first + block.rows) - first;
      });
      accumulator.update_runs(block.columns, std::move(own), from - offsets.begin());
    });
  }

  // The rows by partition and in order. Windows with the same keys share it, and with it what their
  // expressions have in common.
  struct Arrangement {
    std::vector<BoundPtr> keys;
    Options options;
    Indices ids;  // Each row's partition.
    GroupedRows groups;
    bool is_in_place;  // The rows came like that.
    Indices places;    // Where each row is among `groups.rows`, once that is needed.
    ColumnsById columns;
    std::unique_ptr<SegmentEvaluator> evaluator;
  };

  Segmented evaluate_window(const Bound& node, std::span<const Segmented> keys) {
    const std::span key_nodes = std::span(node.arguments).subspan(1);
    if (!arranged_ || !std::ranges::equal(arranged_->keys, key_nodes) ||
        arranged_->options != node.options) {
      arranged_.reset();
      arranged_ = arrange(node, keys);
    }
    auto& [nodes, options, ids, groups, is_in_place, places, columns, evaluator] = *arranged_;
    const BoundPtr& inner = node.arguments[0];
    for (const ColumnId id : columns_of(inner)) {
      if (!columns.contains(id))
        columns[id] = is_in_place ? columns_.at(id) : take(columns_.at(id), groups.rows);
    }
    const Segmented result = evaluator->evaluate(inner);
    if (node.length == ResultLength::Changed) return {result.values, exploded_offsets(result, ids)};
    if (inner->length == ResultLength::One) return {take(result.values, ids), offsets_};
    for (size_t i = 0; inner->length == ResultLength::Changed && i < result.count(); ++i)
      refuse_to_repeat(inner, result.length(i), groups.offsets[i + 1] - groups.offsets[i]);
    if (is_in_place) return {broadcast_to(result, groups.offsets), offsets_};
    if (places.size() != rows()) places = inverse_order(groups.rows);
    return {take(broadcast_to(result, groups.offsets), places), offsets_};
  }

  std::unique_ptr<Arrangement> arrange(const Bound& node, std::span<const Segmented> keys) const {
    const auto order_keys =
        static_cast<size_t>(node.declared_options().get<int64_t>("order_by_count"));
    auto made = std::make_unique<Arrangement>();
    made->keys.assign(node.arguments.begin() + 1, node.arguments.end());
    made->options = node.options;
    // An empty segment is no partition.
    const bool are_segments =
        keys.size() == order_keys && std::ranges::adjacent_find(offsets_) == offsets_.end();
    if (are_segments) {
      made->ids = segment_ids(offsets_);
      made->groups.offsets = offsets_;
    } else {
      partition(keys.first(keys.size() - order_keys), *made);
    }
    if (order_keys > 0)
      made->groups.rows = order_within_groups(node, made->ids, keys.last(order_keys));
    made->is_in_place = std::ranges::is_sorted(made->groups.rows);
    made->evaluator = std::make_unique<SegmentEvaluator>(made->columns, made->groups.offsets);
    return made;
  }

  void partition(std::span<const Segmented> keys, Arrangement& made) const {
    std::vector<Column> partition_keys;
    if (segments_ > 1 || keys.empty()) {
      partition_keys.push_back(Column::of_values(UInt32, segment_ids(offsets_).release()));
    }
    for (const Segmented& key : keys) {
      partition_keys.push_back(broadcast_to(key, offsets_));
    }
    Grouper grouper(types_of(partition_keys));
    Vector<uint32_t> numbered(rows());
    grouper.insert(partition_keys, rows(), numbered.data());
    made.ids = std::move(numbered);
    made.groups = group_rows(made.ids, grouper.size());
  }

  Indices order_within_groups(const Bound& node, const Indices& ids,
                              std::span<const Segmented> order_keys) const {
    std::vector<Column> keys{Column::of_values(UInt32, ids.buffer())};
    for (const Segmented& key : order_keys) keys.push_back(broadcast_to(key, offsets_));
    std::vector<SortOrder> orders = sort_orders(node.declared_options(), order_keys.size());
    orders.insert(orders.begin(), SortOrder());
    return sort_rows(keys, orders, rows());
  }

  // Groups are numbered as they appear, so each segment's follow those of the one before.
  Indices exploded_offsets(const Segmented& groups, const Indices& ids) const {
    Vector<uint32_t> ends(segments_ + 1, 0);
    uint32_t group_count = 0;
    for (size_t segment = 0; segment < segments_; ++segment) {
      for (size_t row = offsets_[segment]; row < offsets_[segment + 1]; ++row) {
        group_count = std::max(group_count, ids[row] + 1);
      }
      ends[segment + 1] = groups.offsets[group_count];
    }
    return ends;
  }

  const ColumnsById& columns_;
  const Indices& offsets_;
  size_t segments_;
  Indices unit_offsets_;
  Interner interner_;
  std::unordered_map<const void*, Segmented> results_;
  std::unique_ptr<Arrangement> arranged_;  // Only the latest is kept, to bound the memory.
};

}  // namespace

std::vector<Segmented> evaluate_segments(std::span<const BoundPtr> expressions,
                                         const ColumnsById& columns, const Indices& offsets) {
  SegmentEvaluator evaluator(columns, offsets);
  std::vector<Segmented> results;
  results.reserve(expressions.size());
  for (const BoundPtr& expression : expressions) results.push_back(evaluator.evaluate(expression));
  return results;
}

std::vector<Segmented> evaluate_rows(std::span<const BoundPtr> expressions,
                                     std::span<const ColumnId> ids, const Batch& rows,
                                     const Indices& offsets) {
  ColumnsById columns;
  for (size_t i = 0; i < ids.size(); ++i) columns[ids[i]] = rows.columns[i];
  return evaluate_segments(expressions, columns, offsets);
}

Indices single_segment(size_t rows) {
  Vector<uint32_t> offsets(2, 0);
  offsets[1] = static_cast<uint32_t>(rows);
  return offsets;
}

Column positions_from(uint64_t first, size_t rows) {
  Vector<uint64_t> positions(rows);
  std::iota(positions.begin(), positions.end(), first);
  return Column::of_values(UInt64, positions.release());
}

}  // namespace frazil
