// The calls that give one value for a long segment.
#include "frazil/algorithm/grouper.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/window/ranking.h"
#include "frazil/memory/budget.h"
#include "frazil/memory/query_context.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/sort/sorter.h"
#include "frazil/operator/window/long_segment.h"
#include "frazil/runtime/thread_pool.h"

namespace frazil {
namespace {

// What the function `quantile` takes for each row when it has them all at once.
constexpr size_t kQuantileBytesPerRow = 40;

class Summary {
 public:
  explicit Summary(const LongSegment& segment) : segment_(segment) {}

  Column evaluate(const BoundPtr& call) const {
    const auto& arguments = call->arguments;
    const bool streams = arguments.empty() || arguments[0]->length == ResultLength::Same;
    if (streams && call->as<Reduction>() != nullptr) return reduce(*call);
    if (streams && call->is_call("n_unique")) return count_distinct(*call);
    const bool selects_at_once = fits_in_memory(segment_.rows() * kQuantileBytesPerRow);
    if (streams && !selects_at_once &&
        (call->is_call("median") || (call->is_call("quantile") && is_probability(*arguments[1])))) {
      return pick_quantile(call);
    }
    return segment_.evaluate(call, 0, segment_.rows()).values;
  }

 private:
  static bool is_probability(const Bound& value) {
    if (!value.is_literal() || value.type != Float64 || !value.values.is_valid(0)) return false;
    return value.values.values<double>()[0] >= 0 && value.values.values<double>()[0] <= 1;
  }

  void for_each_batch(std::span<const BoundPtr> values, const Emit& visit) const {
    for (size_t piece = 0; piece + 1 < segment_.bounds().size(); ++piece) {
      check_stop();
      visit(segment_.read_piece(values, piece));
    }
  }

  Column reduce(const Bound& call) const {
    const auto accumulator = call.as<Reduction>()->make_accumulator();
    accumulator->resize(1);
    size_t done = 0;
    for_each_batch(call.arguments, [&](Batch batch) {
      for (Column& column : batch.columns) column = flatten(column);
      if (call.implementation->reads_order)
        batch.columns.push_back(positions_from(done, batch.rows));
      accumulator->update(batch.columns, nullptr, batch.rows);
      done += batch.rows;
    });
    return accumulator->finish();
  }

  Column count_distinct(const Bound& call) const {
    const DataType& type = call.arguments[0]->type;
    Partitions partitions({type}, {0});
    parallel_for(segment_.bounds().size() - 1, [&](size_t piece) {
      Partitions::Writer writer(partitions);
      writer.add(segment_.read_piece(call.arguments, piece), piece);
      writer.flush();
    });
    partitions.seal();
    std::atomic<size_t> count{0};
    parallel_for(partitions.size(), [&](size_t index) {
      partitions.for_each_part(index, [&](BatchStore& part) {
        Grouper grouper({&type, 1});
        for (size_t i = 0; i < part.size(); ++i) {
          const Batch batch = part.take(i);
          grouper.insert(batch.columns, batch.rows, Vector<uint32_t>(batch.rows).data());
        }
        count += grouper.size();
      });
    });
    if (count > UINT32_MAX)
      fail<ComputeError>("a count of {} does not fit in UInt32", count.load());
    return Scalar(static_cast<uint32_t>(count)).column();
  }

  // Finds the one or two values that decide the result, and leaves the rest to the function.
  Column pick_quantile(const BoundPtr& call) const {
    BatchStore values({call->arguments[0]->type});
    for_each_batch({call->arguments.data(), 1}, [&](const Batch& batch) {
      const Bitmap valid = batch.columns[0].row_validity();
      const Batch kept = valid ? batch.take(Indices::of_set_bits(valid, batch.rows)) : batch;
      values.append(kept, 0);
    });
    values.seal();
    if (values.rows() == 0) return Column::nulls(call->type, 1);
    const bool is_median = call->is_call("median");
    const QuantilePlace place(
        is_median ? 0.5 : Scalar::at(call->arguments[1]->values, 0).as_double(), values.rows(),
        is_median ? Interpolation::Linear : interpolation_of(call->options));
    Sorter sorter({0}, {SortOrder{}});
    const size_t end = place.lower + (place.share == 0 ? 1 : 2);
    sorter.sort(values, end);
    std::vector<Column> deciding;
    for (size_t morsel = sorter.morsel_of(place.lower); morsel <= sorter.morsel_of(end - 1);
         ++morsel) {
      sorter.read(morsel, [&](const Batch& batch) {
        const size_t skipped = place.lower - std::min(place.lower, sorter.rows_before(morsel));
        deciding.push_back(batch.columns[0].slice(skipped, batch.rows - skipped));
      });
    }
    std::vector<BoundPtr> arguments{bound_series(concat_columns(values.types()[0], deciding))};
    if (!is_median) arguments.push_back(bound_literal(place.share));
    const BoundPtr small = with_arguments(call, std::move(arguments));
    return evaluate_segments({&small, 1}, {}, single_segment(0))[0].values;
  }

  const LongSegment& segment_;
};

}  // namespace

Column summarise_long_segment(const LongSegment& segment, const BoundPtr& call) {
  return Summary(segment).evaluate(call);
}

}  // namespace frazil
