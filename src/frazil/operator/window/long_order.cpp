// `sort`, `sort_by`, `rank` and an ordered `over` on a long segment, through the sorter that
// spills.
#include <numeric>

#include "frazil/context/budget.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/registry.h"
#include "frazil/function/sort_flags.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/sort/sorter.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// What the function `rank` takes for each row when it has them all at once.
constexpr size_t kRankBytesPerRow = 96;

// Sorts `values` by those from `first_key` on. With `numbers`, rows end with their own.
void sort_values(const LongSegment& segment, std::span<const BoundPtr> values, size_t first_key,
                 std::vector<SortOrder> orders, bool numbers,
                 const std::function<void(size_t first_row, const Batch&)>& visit) {
  std::vector<DataType> types;
  for (const BoundPtr& value : values) types.push_back(value->type);
  if (numbers) types.push_back(UInt64);
  BatchStore store(std::move(types));
  parallel_for(segment.bounds().size() - 1, [&](size_t piece) {
    Batch batch = segment.read_piece(values, piece);
    if (numbers) batch.columns.push_back(positions_from(segment.bounds()[piece], batch.rows));
    store.append(std::move(batch), piece);
  });
  store.seal();
  std::vector<size_t> keys(values.size() - first_key);
  std::iota(keys.begin(), keys.end(), first_key);
  Sorter sorter(std::move(keys), std::move(orders));
  parallel_for(sorter.sort(store), [&](size_t morsel) {
    sorter.read(morsel, [&](const Batch& batch) { visit(sorter.rows_before(morsel), batch); });
  });
}

// The rank of each of the sorted values, given their positions counted from one.
BoundPtr rank_in_order(const BoundPtr& values, const BoundPtr& positions, RankMethod method) {
  const BoundPtr null = bound_literal(Scalar());
  const auto differs_from = [&](int distance) {
    return bind_call("ne_missing",
                     {values, bind_call("shift", {values, bound_literal(distance), null})});
  };
  const auto end_of_tie = [&](int distance, const char* strategy) {
    return bind_call("fill_null_by_strategy",
                     {bind_call("when", {differs_from(distance), positions, null})},
                     {{"strategy", strategy}});
  };
  if (method == RankMethod::Ordinal) return positions;
  if (method == RankMethod::Dense) return bind_call("cum_sum", {differs_from(1)});
  if (method == RankMethod::Min) return end_of_tie(1, "forward");
  if (method == RankMethod::Max) return end_of_tie(-1, "backward");
  return bind_call(
      "truediv",
      {bind_call("add", {cast_to(end_of_tie(1, "forward"), Float64), end_of_tie(-1, "backward")}),
       bound_literal(2.0)});
}

}  // namespace

BoundPtr sort_long_segment(LongSegment& segment, const BoundPtr& call) {
  if (!call->is_call(FunctionId::Sort) && !call->is_call(FunctionId::SortBy)) return nullptr;
  const size_t first_key = call->is_call(FunctionId::Sort) ? 0 : 1;
  const auto orders = sort_orders(call->declared_options(), call->arguments.size() - first_key);
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    sort_values(segment, call->arguments, first_key, orders, /*numbers=*/false,
                [&](size_t first_row, const Batch& batch) { add(first_row, batch.columns[0]); });
  });
}

BoundPtr prepare_as_one_partition(LongSegment& segment, const Bound& window) {
  const DeclaredOptions options = window.declared_options();
  const auto order_keys = static_cast<size_t>(options.get<int64_t>("order_by_count"));
  const BoundPtr& inner = window.arguments[0];
  if (order_keys == 0) return segment.prepare(inner);
  const std::span keys = std::span(window.arguments).last(order_keys);
  const Options order = options.given_among(Registry::instance().at("sort_by").options);
  const auto sorted = [&](const BoundPtr& values) {
    std::vector<BoundPtr> arguments{values};
    arguments.insert(arguments.end(), keys.begin(), keys.end());
    return segment.prepare(bind_call("sort_by", arguments, order));
  };
  // Preparing gives it a value for each row, even if its length is not known beforehand.
  const BoundPtr result = segment.prepare(replace_nodes(
      inner, [&](const BoundPtr& node) { return node->is_column() ? sorted(node) : nullptr; }));
  if (inner->length == ResultLength::One) return result;
  BoundPtr column;
  for_each_node(window.arguments, [&](const BoundPtr& node) {
    if (node->is_column()) column = node;
    return true;
  });
  if (!column) return result;
  return segment.prepare(bind_call("sort_by", {result, sorted(bind_call("row_place", {column}))}));
}

BoundPtr rank_long_segment(LongSegment& segment, const BoundPtr& call) {
  if (!call->is_call(FunctionId::Rank) || fits_in_memory(segment.rows() * kRankBytesPerRow))
    return nullptr;
  const RankMethod method = rank_method_of(call->declared_options());
  const bool descending = call->declared_options().get<bool>("descending");
  const DataType& type = call->arguments[0]->type;
  // The function orders nested values by where it puts nulls, which is the other end from here.
  if (method == RankMethod::Random || type.is_nested()) return nullptr;

  BatchStore sorted({type, UInt64, UInt64});
  sort_values(segment, call->arguments, 0, {{descending, /*nulls_last=*/true}}, /*numbers=*/true,
              [&](size_t first_row, Batch batch) {
                batch.columns.push_back(positions_from(first_row + 1, batch.rows));
                sorted.append_in_batches(batch, first_row);
              });
  sorted.seal();
  LongSegment in_order(sorted, std::array<ColumnId, 3>{0, 1, 2});
  const BoundPtr values = bound_column(0, {"", type});
  const BoundPtr ranks =
      cast_to(rank_in_order(values, bound_column(2, {"", UInt64}), method), call->type);
  const std::array outputs = {
      in_order.prepare(
          bind_call("when", {bind_call("is_not_null", {values}), ranks, bound_literal(Scalar())})),
      bound_column(1, {"", UInt64})};
  RowBuckets buckets({call->type}, segment.bounds());
  parallel_for(in_order.bounds().size() - 1,
               [&](size_t piece) { buckets.add(in_order.read_piece(outputs, piece)); });
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    parallel_for(segment.bounds().size() - 1, [&](size_t piece) {
      add(segment.bounds()[piece], buckets.take(piece).columns[0]);
    });
  });
}

}  // namespace frazil
