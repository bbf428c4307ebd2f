#include "frazil/cluster/two_phases.h"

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
                  std::vector<BoundPtr> arguments, Reduction reduction) {
  auto node = std::make_shared<Bound>();
  node->name = call.name + phase;
  node->type = std::move(type);
  node->arguments = std::move(arguments);
  node->implementation = std::make_shared<Bound::Implementation>(
      Bound::Implementation{std::move(reduction), call.implementation->fallible,
                            /*reads_order=*/false, call.implementation->location});
  return complete(std::move(node));
}

}  // namespace

Aggregate split_off_partial(Plan& plan, Aggregate& groups, std::optional<ColumnId> position) {
  Aggregate partial{groups.keys};
  for (Definition& definition : groups.definitions) {
    const BoundPtr call = definition.value;
    const auto make = call->as<Reduction>()->make_accumulator;
    std::vector<Field> fields;
    for (const Column& column : make()->export_state())
      fields.push_back({std::to_string(fields.size()), column.type()});
    const DataType type = Struct(std::move(fields));
    const ColumnId state = plan.add_column({plan.field(definition.id).name, type});

    std::vector<BoundPtr> arguments = call->arguments;
    if (position && call->implementation->reads_order) arguments.push_back(plan.column(*position));
    partial.definitions.push_back(
        {state, phase_of(*call, ".partial", type, std::move(arguments), {[make, type] {
           return std::make_unique<PartialAccumulator>(make(), type);
         }})});
    definition.value = phase_of(*call, ".final", call->type, {plan.column(state)},
                                {[make] { return std::make_unique<FinalAccumulator>(make()); }});
  }
  return partial;
}

}  // namespace frazil
