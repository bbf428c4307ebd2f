// A reduction over a small state of plain values. For source files only.
#pragma once

#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {

// `State` starts as `{}` and has `merge(other)`. `read(arguments, row)` gives the state of one row
// that is valid in all arguments, and `finish(state, out)` returns false for null.
template <typename State, typename Out, typename Read, typename Finish>
class PlainAccumulator final : public Accumulator {
 public:
  PlainAccumulator(DataType type, Read read, Finish finish)
      : type_(std::move(type)), read_(read), finish_(finish) {}

  void resize(size_t groups) override { states_.resize(groups, State{}); }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    update_each(states_, joint_validity(arguments), groups, rows,
                [&](size_t group, size_t row) { states_[group].merge(read_(arguments, row)); });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    const auto* bytes = state[0].elements().values<uint8_t>();
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      states_[group].merge(load<State>(bytes + state[0].element_offset(row)));
    });
  }

  std::vector<Column> export_state() override {
    const size_t groups = states_.size();
    return {Column::of_arrays(Array(UInt8, sizeof(State)), groups,
                              Column::of_values(UInt8, states_.release()))};
  }

  Column finish() override {
    Vector<Out> results(states_.size(), Out{});
    const Bitmap validity = Bitmap::from_test(
        states_.size(), [&](size_t group) { return finish_(states_[group], results[group]); });
    return Column::of_values(type_, results.release(), validity);
  }

 private:
  DataType type_;
  Read read_;
  Finish finish_;
  Vector<State> states_;
};

template <typename Out, typename Read, typename Finish>
Reduction plain_reduction(const DataType& type, Read read, Finish finish) {
  using State = decltype(read(Columns(), 0));
  return null_skipping<PlainAccumulator<State, Out, Read, Finish>>(type, read, finish);
}

}  // namespace frazil
