#include "frazil/operator/aggregate/group_table.h"

#include "frazil/algorithm/partition.h"
#include "frazil/algorithm/row_table.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/function/aggregate/accumulation.h"

namespace frazil {
namespace {

// Accumulators do not report their size; this covers all but strings and nested values.
constexpr size_t kAssumedStateBytes = 32;
// More keys than this seldom pack into one word.
constexpr size_t kFewKeys = 3;
// Taking rows by group pays from about this many in each.
constexpr size_t kRowsForGroup = 64;
constexpr size_t kShortestPart = 32;

std::vector<Column> flat_arguments(const GroupLayout::Reducer& reducer, Batch& input) {
  std::vector<Column> arguments;
  for (const size_t position : reducer.arguments) {
    Column& column = input.columns[position];
    if (!column.is_flat()) column = flatten(column);
    arguments.push_back(column);
  }
  return arguments;
}

}  // namespace

void GroupLayout::for_each_part(const Batch& batch,
                                const std::function<void(const Batch&)>& visit) const {
  const size_t row_bytes = key_types.empty() ? 1 : (reducers.size() + 1) * kAssumedStateBytes;
  const size_t step = std::max(kShortestPart, worker_share() / row_bytes);
  if (batch.rows <= step) return visit(batch);
  for (size_t row = 0; row < batch.rows; row += step)
    visit(batch.slice(row, std::min(step, batch.rows - row)));
}

GroupTable::GroupTable(const GroupLayout& layout, size_t expected_groups) : layout_(&layout) {
  if (!layout.key_types.empty()) grouper_.emplace(layout.key_types, expected_groups);
  if (AscendingRuns::supports(layout.key_types)) runs_.emplace(layout.key_types[0]);
  for (const auto& reducer : layout.reducers) {
    accumulators_.push_back(reducer.reduction->make_accumulator());
    accumulators_.back()->resize(size());
  }
}

size_t GroupTable::byte_size() const {
  size_t grown = 0;
  for (const auto& accumulator : accumulators_) {
    if (const auto* growing = dynamic_cast<const GrowingAccumulator*>(accumulator.get()))
      grown += growing->byte_size();
  }
  return (grouper_ ? grouper_->byte_size() : 0) + kept_bytes_ + grown +
         size() * (accumulators_.size() * kAssumedStateBytes + (runs_ ? sizeof(uint64_t) : 0));
}

const uint32_t* GroupTable::find_groups(const Batch& batch) {
  if (!grouper_) return nullptr;
  ids_.resize(batch.rows);
  grouper_->insert(std::span(batch.columns).first(layout_->key_types.size()), batch.rows,
                   ids_.data());
  return ids_.data();
}

void GroupTable::leave_runs() {
  const Column keys = std::exchange(runs_, std::nullopt)->finish();
  grouper_->insert({&keys, 1}, keys.size(), Vector<uint32_t>(keys.size()).data());
}

bool GroupTable::is_quicker_by_group(const Batch& input) const {
  const auto is_number = [&](size_t position) {
    return input.columns[position].type().storage() < Storage::View;
  };
  return size() <= kHandfulOfGroups && input.rows >= size() * kRowsForGroup &&
         std::ranges::all_of(layout_->reducers, [&](const GroupLayout::Reducer& reducer) {
           return std::ranges::all_of(reducer.arguments, is_number);
         });
}

void GroupTable::update(Batch input, size_t place) {
  const size_t known = size();
  if (cuts_.empty()) {
    cuts_.push_back({0, place});
  } else if (cuts_.back().first_row == known) {
    cuts_.back().place = place;
  } else if (BatchPlaces::morsel_of(cuts_.back().place) != BatchPlaces::morsel_of(place)) {
    cuts_.push_back({known, place});
  }
  Vector<uint32_t> starts;
  ids_.clear();
  if (runs_ && !runs_->add(input.columns[0], ids_, starts)) leave_runs();
  const uint32_t* groups = runs_ ? ids_.data() : find_groups(input);
  Indices offsets = starts.empty() ? Indices() : Indices(std::move(starts));
  if (offsets.empty() && groups != nullptr && is_quicker_by_group(input)) {
    const GroupedRows grouped = group_rows(ids_, size());
    // Rows that a filter kept are quicker to pick in order first, than in a pass for each group.
    for (const auto& reducer : layout_->reducers) flat_arguments(reducer, input);
    for (Column& column : std::span(input.columns).subspan(layout_->key_types.size())) {
      if (column.is_flat()) column = take(column, grouped.rows);
    }
    offsets = grouped.offsets;
  }
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const Batch arguments{input.rows, flat_arguments(layout_->reducers[i], input)};
    accumulators_[i]->resize(size());
    if (offsets.empty()) {
      accumulators_[i]->update(arguments.columns, groups, input.rows);
    } else {
      accumulators_[i]->update_runs(arguments.columns, offsets, size() + 1 - offsets.size());
    }
    if (size() > known && !arguments.columns.empty() &&
        arguments.columns[0].type().storage() >= Storage::View) {
      kept_bytes_ += arguments.value_bytes() / input.rows * (size() - known);
    }
  }
}

Batch GroupTable::finish_state(const GroupLayout& layout, const Batch& state) {
  const auto keys = std::span(state.columns).first(layout.key_types.size());
  Batch result{state.rows, {keys.begin(), keys.end()}};
  Indices ids;
  if (keys.size() > kFewKeys || std::ranges::any_of(layout.key_types, [](const DataType& type) {
        return type.storage() >= Storage::View;
      })) {
    DenseGroups groups = number_rows(keys, state.rows);
    if (groups.first_rows.size() < state.rows) result = result.take(groups.first_rows);
    ids = std::move(groups.ids);
  } else {
    Grouper grouper(layout.key_types, state.rows);
    Vector<uint32_t> numbers(state.rows);
    grouper.insert(keys, state.rows, numbers.data());
    ids = std::move(numbers);
    result.rows = grouper.size();
    if (result.rows < state.rows) result.columns = grouper.finish();
  }
  GroupTable table(layout);
  table.merge(state, ids.data(), result.rows);
  return table.with_results(std::move(result));
}

Batch GroupTable::finish_run(const GroupLayout& layout, const Batch& state,
                             std::span<const Batch> rest) {
  GroupTable table(layout);
  table.merge(state, Indices::range(0, state.rows).data(), state.rows);
  const auto last = static_cast<uint32_t>(state.rows - 1);
  for (const Batch& row : rest) table.merge(row, &last, state.rows);
  return table.with_results({state.rows, {state.columns[0]}});
}

Batch GroupTable::finish_one_group(const GroupLayout& layout, BatchStore& state) {
  Batch keys = state.read(0).take(Indices::range(0, 1));
  keys.columns.resize(layout.key_types.size());
  GroupTable table(layout);
  for (size_t i = 0; i < state.size(); ++i) table.merge(state.take(i), nullptr, 1);
  return table.with_results(std::move(keys));
}

void GroupTable::merge(const Batch& state, const uint32_t* groups, size_t group_count) {
  auto columns = std::span(state.columns).subspan(layout_->key_types.size());
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const size_t count = layout_->reducers[i].state_columns;
    accumulators_[i]->resize(group_count);
    accumulators_[i]->merge(columns.first(count), groups, state.rows);
    columns = columns.subspan(count);
  }
}

Batch GroupTable::with_results(Batch keys) {
  for (const auto& accumulator : accumulators_) keys.columns.push_back(accumulator->finish());
  return keys;
}

Batch GroupTable::keys() {
  const size_t groups = size();
  if (runs_) return {groups, {runs_->finish()}};
  return {groups, grouper_ ? grouper_->finish() : std::vector<Column>()};
}

Batch GroupTable::export_state() {
  Batch state = keys();
  for (const auto& accumulator : accumulators_) {
    std::ranges::move(accumulator->export_state(), std::back_inserter(state.columns));
  }
  return state;
}

Batch GroupTable::finish() { return with_results(keys()); }

Batch GroupTable::state_of_rows(const GroupLayout& layout, Batch& input) {
  Batch state{input.rows,
              {input.columns.begin(), input.columns.begin() + std::ssize(layout.key_types)}};
  const Indices groups = Indices::range(0, input.rows);
  for (const auto& reducer : layout.reducers) {
    const auto accumulator = reducer.reduction->make_accumulator();
    accumulator->resize(input.rows);
    accumulator->update(flat_arguments(reducer, input), groups.data(), input.rows);
    std::ranges::move(accumulator->export_state(), std::back_inserter(state.columns));
  }
  return state;
}

}  // namespace frazil
