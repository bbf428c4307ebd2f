// The calls that give one value for a long segment.
#include <mutex>

#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/row_table.h"
#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/distinct_summary.h"
#include "frazil/expr/evaluator.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/segments.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/sort/sorter.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr size_t kMaxTableBytes = size_t{16} << 20;
constexpr size_t kSampleRows = 32768;
// The range is this many standard deviations on each side of the sample's quantile: about 2% of
// all.
constexpr double kSpreads = 4;

class Summary {
 public:
  explicit Summary(LongSegment& segment) : segment_(segment) {}

  Column evaluate(const BoundPtr& call) const {
    if (call->is_call(FunctionId::NUnique)) return count_distinct(*call);
    if (const auto summary = DistinctSummary::of(call)) return reduce_distinct(*summary);
    if (call->as<Reduction>() != nullptr) return reduce(*call);
    const BoundPtr& values = call->arguments[0];
    if (call->is_call(FunctionId::Quantile)) {
      const Segmented wanted = segment_.outlines(call->arguments)[1];
      require_scalar(wanted, "quantile");
      if (!wanted.values.is_valid(0)) return Column::nulls(call->type, 1);
      if (wanted.values.type() != Float64)
        return pick_quantiles(call, wanted.values.elements_at(0));
      // The function itself refuses it.
      if (!is_probability(wanted.values, 0)) return segment_.evaluate(call, 0, 0).values;
    }
    if (segment_.length(values) <= 1) return segment_.keep_whole(call)->values;
    return pick_quantile(call);
  }

 private:
  static bool is_probability(const Column& values, size_t row) {
    return values.is_valid(row) && values.values<double>()[row] >= 0 &&
           values.values<double>()[row] <= 1;
  }

  Column reduce(const Bound& call) const {
    const auto start = [&] {
      auto accumulator = call.as<Reduction>()->make_accumulator();
      accumulator->resize(1);
      return accumulator;
    };
    const std::vector<BoundPtr> arguments = segment_.aligned(call.arguments);
    const Pieces pieces = arguments.empty() ? Pieces{0, segment_.rows()} : segment_.cut(arguments);
    const auto total = start();
    std::mutex mutex;
    for_each_series(pieces, [&](std::span<const size_t> series) {
      const auto own = start();
      size_t done = series[0];
      const auto update = [&](Batch batch) {
        for (Column& column : batch.columns) column = flatten(column);
        if (call.implementation->reads_order)
          batch.columns.push_back(positions_from(done, batch.rows));
        own->update(batch.columns, nullptr, batch.rows);
        done += batch.rows;
      };
      for (size_t i = 0; i + 1 < series.size(); ++i) {
        check_stop();
        segment_.for_each_batch(arguments, series[i], series[i + 1] - series[i], update);
      }
      const std::vector<Column> state = own->export_state();
      const std::scoped_lock lock(mutex);
      total->merge(state, nullptr, 1);
    });
    return total->finish();
  }

  // Calls `visit` from any thread, with parts of the values such that no two parts share one. Each
  // thread drops repeats for as long as its table stays small.
  void for_each_part(const BoundPtr& values, const std::function<void(const Batch&)>& visit) const {
    const DataType& type = values->type;
    Partitions partitions({type}, {0});
    const Pieces pieces = segment_.cut({&values, 1});
    std::atomic<size_t> next{0};
    parallel_for(settings().threads, [&](size_t /*thread*/) {
      Partitions::Writer writer(partitions);
      Grouper seen({&type, 1});
      for (size_t piece = next++; piece + 1 < pieces.size(); piece = next++) {
        check_stop();
        Batch batch = segment_.read({&values, 1}, pieces[piece], pieces[piece + 1] - pieces[piece]);
        if (seen.byte_size() < std::min(kMaxTableBytes, worker_share())) {
          seen.insert(batch.columns, batch.rows, Vector<uint32_t>(batch.rows).data());
        } else {
          writer.add(std::move(batch), 0);
        }
      }
      if (const size_t count = seen.size()) writer.add({count, seen.finish()}, 0);
      writer.flush();
    });
    partitions.seal();
    parallel_for(partitions.size(), [&](size_t index) {
      partitions.for_each_part(index, [&](BatchStore& part) {
        if (part.rows() == 0) return;
        // A part that is too large has one value.
        const bool is_one_value =
            part.byte_size() > worker_share() && has_one_key(part, std::array{size_t{0}});
        visit(is_one_value ? part.read(0).slice(0, 1) : take_whole(part));
      });
    });
  }

  Column reduce_distinct(const DistinctSummary& summary) const {
    const auto accumulator = summary.call->as<Reduction>()->make_accumulator();
    accumulator->resize(1);
    const BoundPtr argument = summary.argument_for(bound_column(0, {"", summary.values->type}));
    std::mutex mutex;
    for_each_part(summary.values, [&](const Batch& part) {
      const Indices one_of_each = number_rows(part.columns, part.rows).first_rows;
      const Column values = flatten(Evaluator(std::array{ColumnId{0}}, {&argument, 1})
                                        .run(part.take(one_of_each))
                                        .columns[0]);
      const std::scoped_lock lock(mutex);
      accumulator->update({&values, 1}, nullptr, values.size());
    });
    return accumulator->finish();
  }

  // If the values ascend, each run of them is one value.
  std::optional<size_t> count_runs(const BoundPtr& values) const {
    if (values->type.is_nested() || values->has_callback) return std::nullopt;
    const Pieces pieces = segment_.cut({&values, 1});
    std::atomic<size_t> runs{0};
    std::atomic<bool> ascend{true};
    const auto count_in = [&](size_t piece) {
      if (!ascend) return;
      const size_t before = std::min<size_t>(piece, 1);
      const size_t rows = pieces[piece + 1] - pieces[piece] + before;
      const Column own =
          flatten(segment_.read({&values, 1}, pieces[piece] - before, rows).columns[0]);
      if (!are_in_order({&own, 1}, {{SortOrder{}}}, rows)) return void(ascend = false);
      runs += run_starts(as_one_segment(own)).count_set(rows) - before;
    };
    count_in(0);
    parallel_for(ascend ? pieces.size() - 2 : 0, [&](size_t piece) { count_in(piece + 1); });
    return ascend ? std::optional<size_t>(runs) : std::nullopt;
  }

  Column count_distinct(const Bound& call) const {
    const std::optional<size_t> runs = count_runs(call.arguments[0]);
    std::atomic<size_t> count{runs.value_or(0)};
    if (!runs) {
      for_each_part(call.arguments[0], [&](const Batch& part) {
        count += RowTable(part.columns, part.rows, Vector<uint32_t>(part.rows).data(),
                          /*in_parallel=*/false)
                     .key_count();
      });
    }
    if (count > UINT32_MAX)
      fail<ComputeError>("a count of {} does not fit in UInt32", count.load());
    return Scalar(static_cast<uint32_t>(count)).column();
  }

  // The values that are not null, sorted into those below a range, those in it and the rest.
  struct Narrowed {
    explicit Narrowed(const DataType& type)
        : within(std::make_shared<BatchStore>(std::vector{type})) {}

    std::atomic<size_t> valid{0};
    std::atomic<size_t> below{0};
    std::shared_ptr<BatchStore> within;
  };

  // Without `range`, all values are within.
  void narrow(const BoundPtr& values, const Column& range, Narrowed& result) const {
    const BoundPtr value = bound_column(0, {"", values->type});
    std::vector<BoundPtr> tests{bound_literal(false), bind_call("is_not_null", {value})};
    if (range) {
      const BoundPtr low = bound_literal(Scalar::at(range, 0));
      tests = {bind_call("lt", {value, low}),
               bind_call("le", {value, bound_literal(Scalar::at(range, 1))})};
    }
    const Evaluator prototype(std::array{ColumnId{0}}, tests);
    for_each_piece(segment_.cut({&values, 1}), [&](size_t first, size_t count) {
      Evaluator evaluator(prototype);
      BatchStore::Writer within(*result.within);
      segment_.for_each_batch({&values, 1}, first, count, [&](const Batch& batch) {
        const Batch outcomes = evaluator.run(batch);
        const auto trues = [&](size_t test) {
          const Column flags = flatten(outcomes.columns[test]);
          return intersect(flags.bits(), flags.validity(), batch.rows);
        };
        const Bitmap below = trues(0);
        result.valid += batch.rows - batch.columns[0].null_count();
        result.below += below.count_set(batch.rows);
        within.add(batch.take(Indices::of_set_bits(
                       intersect(trues(1), invert(below, batch.rows), batch.rows), batch.rows)),
                   first);
      });
      within.flush();
    });
    result.within->seal();
  }

  // Two values between which the quantile very likely lies, from an even sample; or nothing.
  Column likely_range(const BoundPtr& values, double quantile) const {
    const Pieces bounds = segment_.cut({&values, 1});
    const size_t step = (bounds.back() / kSampleRows) | 1;
    std::vector<Column> pieces(bounds.size() - 1);
    parallel_for(pieces.size(), [&](size_t piece) {
      ColumnBuilder picked(values->type);
      size_t row = piece % step;
      segment_.for_each_batch({&values, 1}, bounds[piece], bounds[piece + 1] - bounds[piece],
                              [&](const Batch& batch) {
                                Vector<uint32_t> rows;
                                for (; row < batch.rows; row += step) {
                                  if (batch.columns[0].is_valid(row))
                                    rows.push_back(static_cast<uint32_t>(row));
                                }
                                row -= batch.rows;
                                picked.append_column(take(batch.columns[0], std::move(rows)));
                              });
      pieces[piece] = picked.finish();
    });
    const Column sample = concat_columns(values->type, pieces);
    if (sample.size() == 0) return {};
    const Indices order = sort_rows({&sample, 1}, {{SortOrder{}}}, sample.size());
    const auto last = static_cast<double>(sample.size() - 1);
    Vector<uint32_t> ends;
    for (const double deviations : {-kSpreads, kSpreads}) {
      ends.push_back(order[static_cast<size_t>(
          std::clamp(quantile * last + deviations * std::sqrt(last) / 2, 0.0, last))]);
    }
    return gather(sample, std::move(ends));
  }

  // Finds the one or two values that decide the result, and leaves the rest to the function.
  Column pick_quantile(const BoundPtr& call) const {
    const BoundPtr& values = call->arguments[0];
    const bool is_median = call->is_call(FunctionId::Median);
    const double quantile = is_median ? 0.5 : Scalar::at(call->arguments[1]->values, 0).as_double();
    for (Column range = likely_range(values, quantile);; range = {}) {
      Narrowed narrowed(values->type);
      narrow(values, range, narrowed);
      if (narrowed.valid == 0) return Column::nulls(call->type, 1);
      const QuantilePlace place(
          quantile, narrowed.valid,
          is_median ? Interpolation::Linear : interpolation_of(call->declared_options()));
      const size_t count = place.share == 0 ? 1 : 2;
      if (place.lower < narrowed.below ||
          place.lower + count > narrowed.below + narrowed.within->rows())
        continue;
      std::vector<BoundPtr> arguments{
          bound_series(sorted_slice(narrowed.within, place.lower - narrowed.below, count))};
      if (!is_median) arguments.push_back(bound_literal(place.share));
      const BoundPtr small = with_arguments(call, std::move(arguments));
      return evaluate_segments({&small, 1}, {}, single_segment(0))[0].values;
    }
  }

  // Likewise for a list of probabilities, from one sort. Each is then a segment of its own.
  Column pick_quantiles(const BoundPtr& call, const Column& wanted) const {
    if (segment_.may_load(call->arguments)) return segment_.keep_whole(call)->values;
    const BoundPtr sorted =
        segment_.prepare(bind_call("sort", {bind_call("drop_nulls", {call->arguments[0]})}));
    const size_t count = segment_.length(sorted);
    RowPicker deciding;
    Vector<double> shares(wanted.size());
    for (size_t i = 0; i < wanted.size(); ++i) {
      shares[i] = wanted.values<double>()[i];
      if (count > 0 && is_probability(wanted, i)) {
        const QuantilePlace place(shares[i], count, interpolation_of(call->declared_options()));
        deciding.pick_range(place.lower, place.share == 0 ? 1 : 2);
        shares[i] = place.share;
      }
      deciding.close_segment();
    }
    Segmented values = deciding.finish();
    const BoundPtr found =
        gather_long(segment_, sorted, cast_to(segment_.keep(values.values), Int64),
                    /*null_on_oob=*/false);
    values.values = flatten(segment_.read({&found, 1}, 0, values.values.size()).columns[0]);
    const Column each = Column::of_values(Float64, shares.release(), wanted.validity());
    const Column lists = lists_of(one_for_each_segment(each), List(Float64));
    const Column results =
        call->as<WholeSegment>()->kernel(std::array{values, one_for_each_segment(lists)}).values;
    return lists_of(as_one_segment(results.elements()), call->type);
  }

  static Column sorted_slice(const std::shared_ptr<BatchStore>& values, size_t first,
                             size_t count) {
    Sorter sorter({0}, {SortOrder{}});
    sorter.sort(values, first + count);
    std::vector<Column> pieces;
    for (size_t morsel = sorter.morsel_of(first); morsel <= sorter.morsel_of(first + count - 1);
         ++morsel) {
      sorter.read(morsel, [&](const Batch& batch) {
        const size_t skipped = first - std::min(first, sorter.rows_before(morsel));
        pieces.push_back(batch.columns[0].slice(skipped, batch.rows - skipped));
      });
    }
    return concat_columns(values->types()[0], pieces);
  }

  LongSegment& segment_;
};

}  // namespace

Column summarise_long_segment(LongSegment& segment, const BoundPtr& call) {
  return Summary(segment).evaluate(call);
}

}  // namespace frazil
