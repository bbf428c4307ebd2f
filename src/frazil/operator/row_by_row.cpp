// Operators that make one batch of each batch, with no state that workers share.
#include "frazil/base/check.h"
#include "frazil/operator/conjunction.h"
#include "frazil/operator/operators.h"

namespace frazil {
namespace {

// Each worker gets a copy of the prototype.
template <typename StageType>
class Copying final : public Operator {
 public:
  Copying(std::vector<DataType> types, StageType prototype)
      : Operator(std::move(types)), prototype_(std::move(prototype)) {}
  std::unique_ptr<Stage> make_stage() override { return std::make_unique<StageType>(prototype_); }

 private:
  StageType prototype_;
};

template <typename StageType>
std::shared_ptr<Operator> operator_of(std::vector<DataType> types, StageType prototype) {
  return std::make_shared<Copying<StageType>>(std::move(types), std::move(prototype));
}

class FilterStage final : public Stage {
 public:
  explicit FilterStage(Conjunction conjunction) : conjunction_(std::move(conjunction)) {}
  void push(Batch batch) override { emit(conjunction_.apply(std::move(batch))); }

 private:
  Conjunction conjunction_;
};

class ComputeStage final : public Stage {
 public:
  explicit ComputeStage(Evaluator evaluator) : evaluator_(std::move(evaluator)) {}
  void push(Batch batch) override { emit(evaluator_.run(batch)); }

 private:
  Evaluator evaluator_;
};

class ProjectionStage final : public Stage {
 public:
  ProjectionStage(std::vector<size_t> positions, bool adds_order)
      : positions_(std::move(positions)), adds_order_(adds_order) {}
  void push(Batch batch) override {
    if (adds_order_) batch.columns.push_back(next_positions(batch.rows));
    emit(batch.select(positions_));
  }

 private:
  std::vector<size_t> positions_;
  bool adds_order_;
};

}  // namespace

std::vector<size_t> positions_of(std::span<const ColumnId> wanted,
                                 std::span<const ColumnId> columns) {
  std::vector<size_t> positions;
  positions.reserve(wanted.size());
  const bool ascends = std::ranges::is_sorted(columns);
  for (const ColumnId id : wanted) {
    const auto found =
        ascends ? std::ranges::lower_bound(columns, id) : std::ranges::find(columns, id);
    positions.push_back(found != columns.end() && *found == id ? found - columns.begin()
                                                               : columns.size());
  }
  return positions;
}

std::shared_ptr<Operator> make_filter(const Plan& plan, const Node& node) {
  const auto* check = node.as<Check>();
  return operator_of(
      plan.types(node.outputs),
      FilterStage(Conjunction(node.inputs[0]->outputs, node.outputs,
                              check != nullptr ? check->predicates : node.as<Filter>()->predicates,
                              {})));
}

std::shared_ptr<Operator> make_compute(const Plan& plan, const Node& node) {
  std::vector<BoundPtr> outputs;
  outputs.reserve(node.outputs.size());
  for (const ColumnId id : node.outputs) outputs.push_back(plan.column(id));
  return operator_of(
      plan.types(node.outputs),
      ComputeStage(Evaluator(node.inputs[0]->outputs, outputs, node.as<Compute>()->definitions)));
}

std::shared_ptr<Operator> make_row_order(const Plan& plan, const Node& node) {
  return operator_of(plan.types(node.outputs),
                     ProjectionStage(positions_of(node.outputs, node.inputs[0]->outputs), true));
}

std::shared_ptr<Operator> make_projection(const Plan& plan, std::span<const ColumnId> inputs,
                                          std::span<const ColumnId> outputs) {
  return operator_of(plan.types(outputs), ProjectionStage(positions_of(outputs, inputs), false));
}

}  // namespace frazil
