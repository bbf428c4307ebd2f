// "earliest": the least row of some UInt64 columns, by the first and then by each next, where null
// is the greatest. The optimizer finds a group's first row with it, from the positions that the
// row's parts had in a join's inputs.
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

class Earliest final : public Accumulator {
 public:
  explicit Earliest(size_t width) : width_(width) {}

  void resize(size_t groups) override { least_.resize(groups * width_, UINT64_MAX); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    keep_least(groups, rows, [&](size_t row, size_t i) {
      return arguments[i].is_valid(row) ? arguments[i].values<uint64_t>()[row] : UINT64_MAX;
    });
  }
  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    const uint64_t* values = state[0].elements().values<uint64_t>() + state[0].element_offset(0);
    keep_least(groups, rows, [&](size_t row, size_t i) { return values[row * width_ + i]; });
  }

  std::vector<Column> export_state() override { return {finish()}; }
  Column finish() override {
    const size_t groups = least_.size() / width_;
    return Column::of_arrays(Array(UInt64, width_), groups,
                             Column::of_values(UInt64, least_.release()));
  }

 private:
  template <typename Read>
  void keep_least(const uint32_t* groups, size_t rows, const Read& read) {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      uint64_t* held = least_.data() + group * width_;
      size_t i = 0;
      while (i < width_ && read(row, i) == held[i]) ++i;
      if (i == width_ || read(row, i) > held[i]) return;
      for (; i < width_; ++i) held[i] = read(row, i);
    });
  }

  size_t width_;
  Vector<uint64_t> least_;
};

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "earliest", Arity::variadic(),
      [](const Call& call) {
        const size_t width = call.arguments.size();
        return Binding{Array(UInt64, width), reduction_of<Earliest>(width),
                       std::vector(width, UInt64)};
      },
      kInternal);
});

}  // namespace
}  // namespace frazil
