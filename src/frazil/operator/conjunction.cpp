#include "frazil/operator/conjunction.h"

#include <bit>

#include "frazil/algorithm/filter_keys.h"
#include "frazil/algorithm/integer_set.h"
#include "frazil/column/gather.h"
#include "frazil/operator/operators.h"

namespace frazil {
namespace {

// While more than this share of rows passes, testing them all beats gathering the survivors.
constexpr double kDenseShare = 0.3;
// A test of strings or nested values takes about this many times a comparison of numbers.
constexpr double kCostlyTest = 6;
constexpr double kKeyFilterCost = 2;
// A key filter that lets more than this through, over enough rows to tell, is given up.
constexpr double kUselessShare = 0.85;
constexpr double kRowsToTell = 16384;

double cost_of(const BoundPtr& predicate) {
  double cost = 0;
  for_each_node({&predicate, 1}, [&](const BoundPtr& node) {
    if (node->is_column()) {
      cost += node->type.storage() >= Storage::View ? kCostlyTest : 0.5;
    } else if (!node->is_literal()) {
      cost += 0.5;
    }
    return true;
  });
  return cost;
}

}  // namespace

Conjunction::Conjunction(std::span<const ColumnId> inputs, std::span<const ColumnId> outputs,
                         std::span<const BoundPtr> predicates,
                         std::span<const ReadyFilter> key_filters)
    : outputs_(positions_of(outputs, inputs)) {
  for (const BoundPtr& predicate : predicates) {
    const std::vector<ColumnId> ids = columns_of(predicate);
    tests_.push_back({positions_of(ids, inputs), BoundedEvaluator(ids, {&predicate, 1}), nullptr,
                      predicate->fallible || predicate->has_callback, cost_of(predicate)});
  }
  for (const auto& [id, keys, keeps_groups_whole] : key_filters) {
    tests_.push_back(
        {positions_of({&id, 1}, inputs), {}, keys, false, kKeyFilterCost, !keeps_groups_whole});
  }
  loaded_.columns.resize(inputs.size());
}

Batch Conjunction::apply(Batch batch) {
  loaded_ = std::move(batch);
  return apply(loaded_.rows, nullptr);
}

Batch Conjunction::apply(size_t rows, const Read& read) {
  passing_ = loaded_.rows = rows;
  selected_.reset();
  mask_ = {};
  for (size_t i = 0; i < tests_.size() && passing_ > 0; ++i) run(tests_[i], read);
  Batch result{passing_, {}};
  if (passing_ > 0) {
    apply_mask();
    result.columns.reserve(outputs_.size());
    for (const size_t position : outputs_) result.columns.push_back(column(position, read));
  }
  std::ranges::fill(loaded_.columns, Column());
  if (!tests_.empty() && (std::has_single_bit(++batches_) || batches_ % 64 == 0)) reorder();
  return result;
}

void Conjunction::run(Test& test, const Read& read) {
  const bool is_dense =
      static_cast<double>(passing_) > kDenseShare * static_cast<double>(loaded_.rows);
  if (!is_dense || test.is_barrier || test.keys || test.cost >= kCostlyTest) apply_mask();
  test.rows_in += static_cast<double>(passing_);
  if (test.keys) {
    narrow(select_keys(test, column(test.columns[0], read)));
  } else {
    Batch input{loaded_.rows, {}};
    for (const size_t position : test.columns) input.columns.push_back(column(position, read));
    const Column result = flatten(test.predicate->run(input).columns[0]);
    mask_ = intersect(mask_, intersect(result.bits(), result.validity(), input.rows), input.rows);
    passing_ = mask_.count_set(input.rows);
  }
  test.rows_out += static_cast<double>(passing_);
}

// A dictionary is tested once, as soon as its rows would have cost as much. Null keys match
// nothing.
Indices Conjunction::select_keys(Test& test, const Column& keys) {
  Vector<uint64_t> scratch;
  const Bitmap validity = keys.row_validity();
  if (keys.is_indexed() && !(test.dictionary && test.dictionary.is(keys.base()))) {
    test.dictionary = keys.base();
    test.dictionary_rows = 0;
    test.passing_entries = {};
  }
  if (keys.is_indexed() && keys.base().size() > 0 &&
      (test.dictionary_rows += keys.size()) >= keys.base().size()) {
    if (!test.passing_entries)
      test.passing_entries = test.keys->contains(as_filter_keys(keys.base()), scratch);
    return Indices::of_set_bits(
        intersect(gather_bits(test.passing_entries, keys.indices()), validity, keys.size()),
        keys.size());
  }
  return Indices::of_set_bits(
      intersect(test.keys->contains(as_filter_keys(keys), scratch), validity, keys.size()),
      keys.size());
}

const Column& Conjunction::column(size_t position, const Read& read) {
  Column& column = loaded_.columns[position];
  if (!column) column = read(position, selected_ ? &*selected_ : nullptr);
  return column;
}

void Conjunction::apply_mask() {
  const Bitmap mask = std::exchange(mask_, {});
  if (mask && passing_ < loaded_.rows) narrow(Indices::of_set_bits(mask, loaded_.rows));
}

void Conjunction::narrow(const Indices& kept) {
  passing_ = kept.size();
  if (kept.size() == loaded_.rows || kept.empty()) return;
  Batch present{loaded_.rows, {}};
  for (const Column& column : loaded_.columns) {
    if (column) present.columns.push_back(column);
  }
  present = present.take(kept);
  auto next = present.columns.begin();
  for (Column& column : loaded_.columns) {
    if (column) column = std::move(*next++);
  }
  loaded_.rows = kept.size();
  selected_ = selected_ ? selected_->take(kept) : kept;
}

void Conjunction::reorder() {
  std::erase_if(tests_, [](const Test& test) {
    return test.is_optional && test.rows_in > kRowsToTell &&
           test.rows_out > kUselessShare * test.rows_in;
  });
  const auto cost_per_drop = [](const Test& test) {
    return test.cost * (test.rows_in + 2) / (test.rows_in - test.rows_out + 1);
  };
  for (auto first = tests_.begin(); first != tests_.end();) {
    const auto barrier = std::find_if(first, tests_.end(), std::mem_fn(&Test::is_barrier));
    if (!std::ranges::is_sorted(first, barrier, {}, cost_per_drop)) {
      std::ranges::stable_sort(first, barrier, {}, cost_per_drop);
    }
    first = barrier == tests_.end() ? barrier : barrier + 1;
  }
}

}  // namespace frazil
