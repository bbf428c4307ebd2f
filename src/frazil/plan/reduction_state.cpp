#include "frazil/plan/reduction_state.h"

#include "frazil/column/gather.h"

namespace frazil {
namespace {

class PhaseAccumulator : public Accumulator {
 public:
  explicit PhaseAccumulator(std::unique_ptr<Accumulator> whole) : whole_(std::move(whole)) {}

  void resize(size_t groups) final { whole_->resize(groups_ = groups); }
  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) final {
    whole_->merge(state, groups, rows);
  }
  std::vector<Column> export_state() final { return whole_->export_state(); }

 protected:
  std::unique_ptr<Accumulator> whole_;
  size_t groups_ = 0;
};

class PartialAccumulator final : public PhaseAccumulator {
 public:
  PartialAccumulator(std::unique_ptr<Accumulator> whole, DataType state_type)
      : PhaseAccumulator(std::move(whole)), state_type_(std::move(state_type)) {}

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    whole_->update(arguments, groups, rows);
  }
  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    whole_->update_runs(arguments, offsets, first_group);
  }
  Column finish() override {
    std::vector<Column> state = export_state();
    for (Column& column : state) column = flatten(column);
    return Column::of_structs(state_type_, groups_, std::move(state));
  }

 private:
  DataType state_type_;
};

class FinalAccumulator final : public PhaseAccumulator {
 public:
  using PhaseAccumulator::PhaseAccumulator;

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    merge(arguments[0].fields(), groups, rows);
  }
  Column finish() override { return whole_->finish(); }
};

BoundPtr phase_of(const Bound& call, const char* phase, DataType type,
                  std::vector<BoundPtr> arguments,
                  std::variant<Elementwise, Reduction, WholeSegment> kernel) {
  auto node = std::make_shared<Bound>();
  node->name = call.name + phase;
  node->type = std::move(type);
  node->arguments = std::move(arguments);
  node->options = call.options;
  node->implementation = std::make_shared<Bound::Implementation>(
      Bound::Implementation{std::move(kernel), call.implementation->fallible,
                            /*reads_order=*/false, call.implementation->location});
  return complete(std::move(node));
}

}  // namespace

BoundPtr partial_state(const Bound& call, const BoundPtr& position) {
  const auto make = call.as<Reduction>()->make_accumulator;
  std::vector<Field> fields;
  for (const Column& column : make()->export_state())
    fields.push_back({std::to_string(fields.size()), column.type()});
  const DataType type = Struct(std::move(fields));
  std::vector<BoundPtr> arguments = call.arguments;
  if (position && call.implementation->reads_order) arguments.push_back(position);
  return phase_of(call, ".partial", type, std::move(arguments), Reduction{[make, type] {
                    return std::make_unique<PartialAccumulator>(make(), type);
                  }});
}

BoundPtr merged_state(const Bound& call, const BoundPtr& state) {
  const auto make = [make = call.as<Reduction>()->make_accumulator, type = state->type] {
    return std::make_unique<PartialAccumulator>(std::make_unique<FinalAccumulator>(make()), type);
  };
  return phase_of(call, ".merge", state->type, {state}, Reduction{make});
}

BoundPtr merged_result(const Bound& call, const BoundPtr& state) {
  const auto make = call.as<Reduction>()->make_accumulator;
  return phase_of(call, ".final", call.type, {state},
                  Reduction{[make] { return std::make_unique<FinalAccumulator>(make()); }});
}

BoundPtr result_of_state(const Bound& call, const BoundPtr& state) {
  const auto kernel = [make =
                           call.as<Reduction>()->make_accumulator](std::span<const Column> states) {
    const size_t rows = states[0].size();
    const std::unique_ptr<Accumulator> accumulator = make();
    accumulator->resize(rows);
    accumulator->merge(states[0].fields(), Indices::range(0, rows).data(), rows);
    return accumulator->finish();
  };
  return phase_of(call, ".result", call.type, {state}, Elementwise(kernel));
}

Aggregate split_off_partial(Plan& plan, Aggregate& groups, std::optional<ColumnId> position) {
  Aggregate partial{groups.keys};
  for (Definition& definition : groups.definitions) {
    BoundPtr value = partial_state(*definition.value, position ? plan.column(*position) : nullptr);
    const ColumnId state = plan.add_column({plan.field(definition.id).name, value->type});
    partial.definitions.push_back({state, std::move(value)});
    definition.value = merged_result(*definition.value, plan.column(state));
  }
  return partial;
}

}  // namespace frazil
