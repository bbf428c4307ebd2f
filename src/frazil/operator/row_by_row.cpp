// Operators that make one batch of each batch, with no state that workers share.
#include <numeric>

#include "frazil/expr/bounded_evaluator.h"
#include "frazil/operator/conjunction.h"
#include "frazil/operator/operators.h"

namespace frazil {
namespace {

// Each worker gets a copy of the prototype.
template <typename LocalType>
class Copying final : public Operator {
 public:
  Copying(std::vector<DataType> types, LocalType prototype)
      : Operator(std::move(types)), prototype_(std::move(prototype)) {}
  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalType>(prototype_);
  }

 private:
  LocalType prototype_;
};

template <typename LocalType>
std::shared_ptr<Operator> operator_of(std::vector<DataType> types, LocalType prototype) {
  return std::make_shared<Copying<LocalType>>(std::move(types), std::move(prototype));
}

class LocalFilter final : public LocalOperator {
 public:
  explicit LocalFilter(Conjunction conjunction) : conjunction_(std::move(conjunction)) {}
  void push(Batch batch) override { emit(conjunction_.apply(std::move(batch))); }

 private:
  Conjunction conjunction_;
};

class LocalCompute final : public LocalOperator {
 public:
  explicit LocalCompute(BoundedEvaluator evaluator) : evaluator_(std::move(evaluator)) {}
  void push(Batch batch) override {
    evaluator_.run(batch, [&](Batch part) {
      emit(std::move(part));
      return is_wanted();
    });
  }

 private:
  BoundedEvaluator evaluator_;
};

class LocalProjection final : public LocalOperator {
 public:
  LocalProjection(std::vector<size_t> positions, bool adds_order)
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

std::vector<size_t> first_numbers(size_t count) {
  std::vector<size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::shared_ptr<Operator> make_filter(const Plan& plan, const Node& node) {
  const auto* check = node.as<Check>();
  return operator_of(
      plan.types(node.outputs),
      LocalFilter(Conjunction(node.inputs[0]->outputs, node.outputs,
                              check != nullptr ? check->predicates : node.as<Filter>()->predicates,
                              {})));
}

std::shared_ptr<Operator> make_compute(const Plan& plan, const Node& node) {
  std::vector<BoundPtr> outputs;
  outputs.reserve(node.outputs.size());
  for (const ColumnId id : node.outputs) outputs.push_back(plan.column(id));
  return operator_of(plan.types(node.outputs),
                     LocalCompute(BoundedEvaluator(node.inputs[0]->outputs, outputs,
                                                   node.as<Compute>()->definitions)));
}

std::shared_ptr<Operator> make_row_order(const Plan& plan, const Node& node) {
  return operator_of(plan.types(node.outputs),
                     LocalProjection(positions_of(node.outputs, node.inputs[0]->outputs), true));
}

std::shared_ptr<Operator> make_projection(const Plan& plan, std::span<const ColumnId> inputs,
                                          std::span<const ColumnId> outputs) {
  return operator_of(plan.types(outputs), LocalProjection(positions_of(outputs, inputs), false));
}

}  // namespace frazil
