#include "frazil/operator/aggregate/repeat_merger.h"

#include <algorithm>
#include <utility>

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/expr/distinct_summary.h"
#include "frazil/plan/reduction_state.h"

namespace frazil {
namespace {

// The groups of a worker's table, in batches. It is smaller than a hash aggregate's, since filling
// it is all loss where values do not repeat.
constexpr size_t kTableBatches = 4;
// A table that took fewer rows than this for each group was not worth filling.
constexpr size_t kUsefulReduction = 2;
// After such a table, this many tables' worth of rows skip it.
constexpr size_t kSkippedTables = 64;

}  // namespace

class RepeatMerger::Local final : public LocalOperator {
 public:
  Local(RepeatMerger& owner, Partitions& partitions)
      : owner_(owner), evaluator_(*owner.evaluator_), table_(owner.layout_), writer_(partitions) {}

  void push(Batch batch) override {
    evaluator_.run(batch, [&](const Batch& input) {
      owner_.layout_.for_each_part(input, [&](const Batch& part) { add(part); });
      return true;
    });
  }

  void end_morsel() override { writer_.flush(); }

  void finish() override {
    if (rows_in_table_ > 0) flush_table();
  }

 private:
  void add(Batch input) {
    if (owner_.reads_order_) input.columns.push_back(next_positions(input.rows));
    owner_.input_rows += input.rows;
    const size_t place = places_.next(morsel());
    if (rows_to_skip_ > 0) {
      rows_to_skip_ -= std::min(rows_to_skip_, input.rows);
      writer_.add(merged_rows(GroupTable::state_of_rows(owner_.layout_, input)), place);
      return rows_to_skip_ == 0 ? writer_.flush() : void();
    }
    table_.update(input, place);
    rows_in_table_ += input.rows;
    if (table_.size() >= max_groups_ || table_.byte_size() > worker_share()) flush_table();
  }

  void flush_table() {
    if (std::exchange(rows_in_table_, 0) < kUsefulReduction * table_.size())
      rows_to_skip_ = kSkippedTables * table_.size();
    GroupTable full = std::exchange(table_, GroupTable(owner_.layout_));
    writer_.add(merged_rows(full.export_state()), full.cuts());
  }

  // Each reduction's state becomes one Struct column.
  Batch merged_rows(const Batch& state) const {
    auto next = state.columns.begin() + std::ssize(owner_.layout_.key_types);
    Batch rows{state.rows, {state.columns.begin(), next}};
    for (const DataType& type : std::span(owner_.types).subspan(rows.columns.size())) {
      std::vector<Column> fields;
      while (fields.size() < type.fields().size()) fields.push_back(flatten(*next++));
      rows.columns.push_back(Column::of_structs(type, state.rows, std::move(fields)));
    }
    return rows;
  }

  RepeatMerger& owner_;
  BoundedEvaluator evaluator_;
  GroupTable table_;
  BatchPlaces places_;
  Partitions::Writer writer_;
  size_t max_groups_ = settings().batch_rows * kTableBatches;
  size_t rows_in_table_ = 0;
  size_t rows_to_skip_ = 0;
};

std::shared_ptr<RepeatMerger> RepeatMerger::of(const Plan& plan, const Node& node) {
  const Aggregate& aggregate = *node.as<Aggregate>();
  const auto merger = std::make_shared<RepeatMerger>();
  const auto add_column = [&](const DataType& type, const std::string& name) {
    merger->ids.push_back(static_cast<ColumnId>(merger->ids.size()));
    merger->types.push_back(type);
    return bound_column(merger->ids.back(), {name, type});
  };
  Interner interner;
  std::vector<BoundPtr> inputs;
  const auto add_key = [&](const BoundPtr& written) {
    const BoundPtr value = interner.intern(written);
    const auto place = static_cast<ColumnId>(std::ranges::find(inputs, value) - inputs.begin());
    if (place < inputs.size()) return bound_column(place, {value->name, value->type});
    inputs.push_back(value);
    return add_column(value->type, value->name);
  };
  for (const ColumnId key : aggregate.keys) {
    inputs.push_back(interner.intern(plan.column(key)));
    add_column(plan.field(key).type, plan.field(key).name);
  }
  for (const Definition& definition : aggregate.definitions) {
    const std::optional<DistinctSummary> summary = DistinctSummary::of(definition.value);
    if (!summary && !Aggregate{{}, {definition}}.is_streaming()) return nullptr;
    merger->values.push_back(summary ? summary->on(add_key(summary->values)) : nullptr);
  }
  merger->layout_.key_types = merger->types;
  for (size_t i = 0; i < merger->values.size(); ++i) {
    if (merger->values[i]) continue;
    const Bound& call = *aggregate.definitions[i].value;
    merger->values[i] = merged_result(call, add_column(partial_state(call)->type, call.name));
    auto& reducer =
        merger->layout_.reducers.emplace_back(GroupLayout::Reducer{call.as<Reduction>()});
    for (const BoundPtr& argument : call.arguments) {
      reducer.arguments.push_back(inputs.size());
      inputs.push_back(argument);
    }
    if (call.implementation->reads_order) reducer.arguments.push_back(SIZE_MAX);
    merger->reads_order_ = merger->reads_order_ || call.implementation->reads_order;
  }
  // The rows' positions follow all other inputs.
  for (GroupLayout::Reducer& reducer : merger->layout_.reducers)
    std::ranges::replace(reducer.arguments, SIZE_MAX, inputs.size());
  merger->evaluator_.emplace(node.inputs[0]->outputs, inputs);
  return merger;
}

std::unique_ptr<LocalOperator> RepeatMerger::make_local(Partitions& partitions) {
  return std::make_unique<Local>(*this, partitions);
}

}  // namespace frazil
