// Keeps the rows that pass several tests. It learns which tests drop most for least and runs those
// first, and it asks for a column only when, and for the rows that, it needs it.
// Each worker needs a copy of its own.
#pragma once

#include "frazil/expr/bounded_evaluator.h"
#include "frazil/plan/pruning.h"

namespace frazil {

class Conjunction {
 public:
  // Gives a column, by its position among the inputs: all rows if `rows` is null.
  using Read = std::function<Column(size_t column, const Indices* rows)>;

  // `inputs` ascend.
  Conjunction(std::span<const ColumnId> inputs, std::span<const ColumnId> outputs,
              std::span<const BoundPtr> predicates, std::span<const ReadyFilter> key_filters);

  Batch apply(Batch batch);
  // The result has no columns if it has no rows.
  Batch apply(size_t rows, const Read& read);

 private:
  struct Test {
    std::vector<size_t> columns;
    std::optional<BoundedEvaluator> predicate;
    std::shared_ptr<const IntegerSet> keys;
    bool is_barrier = false;  // It must see only the rows that pass the predicates before it.
    double cost = 1;
    bool is_optional = false;  // It may be given up.
    double rows_in = 0;
    double rows_out = 0;
    // The dictionary that the keys came from last, its rows so far, and which of its entries pass.
    Column dictionary = {};
    size_t dictionary_rows = 0;
    Bitmap passing_entries = {};
  };

  void run(Test& test, const Read& read);
  static Indices select_keys(Test& test, const Column& keys);
  const Column& column(size_t position, const Read& read);
  void narrow(const Indices& kept);
  void apply_mask();
  void reorder();

  std::vector<Test> tests_;
  std::vector<size_t> outputs_;
  size_t batches_ = 0;

  // The state of one batch. `loaded_` and `mask_` cover the selected rows.
  Batch loaded_;
  std::optional<Indices> selected_;
  Bitmap mask_;
  size_t passing_ = 0;
};

}  // namespace frazil
