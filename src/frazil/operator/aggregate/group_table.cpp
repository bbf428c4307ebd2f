#include "frazil/operator/aggregate/group_table.h"

#include "frazil/column/gather.h"

namespace frazil {
namespace {

// Accumulators do not report their size; this covers all but strings and nested values.
constexpr size_t kAssumedStateBytes = 32;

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

GroupTable::GroupTable(const GroupLayout& layout, size_t expected_groups) : layout_(&layout) {
  if (!layout.key_types.empty()) grouper_.emplace(layout.key_types, expected_groups);
  for (const auto& reducer : layout.reducers) {
    accumulators_.push_back(reducer.reduction->make_accumulator());
    accumulators_.back()->resize(size());
  }
}

size_t GroupTable::byte_size() const {
  return (grouper_ ? grouper_->byte_size() : 0) + kept_bytes_ +
         size() * accumulators_.size() * kAssumedStateBytes;
}

const uint32_t* GroupTable::find_groups(const Batch& batch) {
  if (!grouper_) return nullptr;
  ids_.resize(batch.rows);
  grouper_->insert(std::span(batch.columns).first(layout_->key_types.size()), batch.rows,
                   ids_.data());
  for (const auto& accumulator : accumulators_) accumulator->resize(size());
  return ids_.data();
}

void GroupTable::update(Batch& input) {
  const size_t known = size();
  const uint32_t* groups = find_groups(input);
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const Batch arguments{input.rows, flat_arguments(layout_->reducers[i], input)};
    accumulators_[i]->update(arguments.columns, groups, input.rows);
    if (size() > known && !arguments.columns.empty() &&
        arguments.columns[0].type().storage() >= Storage::View) {
      kept_bytes_ += arguments.value_bytes() / input.rows * (size() - known);
    }
  }
}

void GroupTable::merge(const Batch& state) {
  const uint32_t* groups = find_groups(state);
  auto columns = std::span(state.columns).subspan(layout_->key_types.size());
  for (size_t i = 0; i < accumulators_.size(); ++i) {
    const size_t count = layout_->reducers[i].state_columns;
    accumulators_[i]->merge(columns.first(count), groups, state.rows);
    columns = columns.subspan(count);
  }
}

Batch GroupTable::keys() {
  const size_t groups = size();
  return {groups, grouper_ ? grouper_->finish() : std::vector<Column>()};
}

Batch GroupTable::export_state() {
  Batch state = keys();
  for (const auto& accumulator : accumulators_) {
    std::ranges::move(accumulator->export_state(), std::back_inserter(state.columns));
  }
  return state;
}

Batch GroupTable::finish() {
  Batch result = keys();
  for (const auto& accumulator : accumulators_) result.columns.push_back(accumulator->finish());
  return result;
}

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
