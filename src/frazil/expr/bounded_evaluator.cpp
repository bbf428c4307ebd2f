#include "frazil/expr/bounded_evaluator.h"

#include <algorithm>

#include "frazil/column/expanded_bytes.h"
#include "frazil/context/query_context.h"
#include "frazil/memory/allowance.h"

namespace frazil {
namespace {

// A part aims at this many times a batch's bytes, since its inner values count too. It is given up
// at twice that, so that rows must grow a good deal before any work is lost.
constexpr size_t kBatchesInPart = 2;
// How fast parts shrink after a failure, and at most grow after a success.
constexpr size_t kPartSizeFactor = 8;
// No kernel notices a stop, and the slowest read about five megabytes of text in a second.
constexpr size_t kTextBetweenStops = size_t{1} << 20;

// It goes by a small sample of each column, as only time is at stake.
size_t rows_between_stops(const Batch& input) {
  size_t most = 0;
  for (const Column& column : input.columns) {
    if (!column.is_flat() || !column.heaps()) continue;
    most = std::max(most, expanded_bytes(column, SIZE_MAX) - column.size() * sizeof(View));
  }
  return divide_up(input.rows, most / kTextBetweenStops + 1);
}

}  // namespace

void BoundedEvaluator::run(const Batch& input, const std::function<bool(Batch)>& use) {
  for (size_t first = 0; first < input.rows;) {
    if (first > 0) check_stop();
    Batch part = run_part(input, first);
    first += part.rows;
    if (!use(std::move(part))) return;
  }
}

Batch BoundedEvaluator::run(const Batch& input) {
  Batch front = run_part(input, 0);
  if (front.rows == input.rows) return front;
  std::vector<Batch> parts;
  size_t first = front.rows;
  // A small result may share the buffers of a large inner value.
  parts.push_back(compacted(std::move(front)));
  for (; first < input.rows; first += parts.back().rows) {
    check_stop();
    parts.push_back(compacted(run_part(input, first)));
  }
  return concat_batches(types_of(parts[0].columns), parts);
}

Batch BoundedEvaluator::run_part(const Batch& input, size_t first) {
  const size_t target = kBatchesInPart * batch_byte_limit();
  const size_t most_rows = std::min(rows_between_stops(input), input.rows - first);
  while (true) {
    const size_t rows = std::min(part_rows_, most_rows);
    try {
      const Allowance allowance(rows > 1 ? 2 * target + call_bytes_ : SIZE_MAX);
      Batch result =
          rows == input.rows ? evaluator_.run(input) : evaluator_.run(input.slice(first, rows));
      learn(rows, allowance.peak_bytes(), target);
      return result;
    } catch (const OverAllowance&) {
      part_rows_ = std::max<size_t>(1, rows / kPartSizeFactor);
    }
    check_stop();
  }
}

void BoundedEvaluator::learn(size_t rows, size_t peak_bytes, size_t target_bytes) {
  if (rows == 1 && peak_bytes > target_bytes) {
    // Either the row or the call is large. Two rows will tell which.
    call_bytes_ = peak_bytes;
    part_rows_ = 2;
    return;
  }
  if (peak_bytes < call_bytes_ / 2) call_bytes_ = 0;
  const size_t row_bytes = peak_bytes - std::min(peak_bytes, call_bytes_);
  const size_t fitting = std::max<size_t>(1, rows * target_bytes / (row_bytes + 1));
  part_rows_ = row_bytes > target_bytes
                   ? fitting
                   : std::max(part_rows_, std::min(fitting, rows * kPartSizeFactor));
}

}  // namespace frazil
