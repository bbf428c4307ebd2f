// approx_n_unique.
#include <algorithm>
#include <utility>
#include <vector>

#include "frazil/algorithm/distinct_sketch.h"
#include "frazil/algorithm/partition.h"
#include "frazil/column/builder.h"
#include "frazil/column/extension.h"
#include "frazil/column/type_parts.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/hashed_type.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

// The object, and the header and padding of its buffer.
constexpr size_t kBytesOfEmptySketch = 192;

class DistinctEstimate final : public GrowingAccumulator {
 public:
  explicit DistinctEstimate(bool counts_null) : counts_null_(counts_null) {}

  void resize(size_t groups) override { sketches_.resize(groups); }
  size_t byte_size() const override { return bytes_ + sketches_.size() * kBytesOfEmptySketch; }

  void update(Columns arguments, const uint32_t* groups, size_t rows) override {
    const Vector<uint64_t> hashes = hash_rows(arguments, rows, 0);
    const Bitmap counted = counts_null_ ? Bitmap() : arguments[0].validity();
    if (groups == nullptr && !counted) return sketches_[0].add(hashes);
    for_each_valid(counted, groups, rows, [&](size_t group, size_t row) {
      DistinctSketch& sketch = sketches_[group];
      const size_t before = sketch.bytes().size();
      sketch.add(hashes[row]);
      bytes_ += sketch.bytes().size() - before;
    });
  }

  void merge(Columns state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows, [&](size_t group, size_t row) {
      sketches_[group].merge(state[0].string_at(row));
    });
  }

  std::vector<Column> export_state() override {
    ColumnBuilder states(Binary, sketches_.size());
    for (DistinctSketch& sketch : sketches_)
      states.append_string(std::exchange(sketch, {}).bytes());
    return {states.finish()};
  }

  Column finish() override {
    Vector<uint32_t> counts(sketches_.size());
    for (size_t group = 0; group < counts.size(); ++group) {
      counts[group] =
          static_cast<uint32_t>(std::min<size_t>(sketches_[group].estimate(), UINT32_MAX));
    }
    return Column::of_values(UInt32, counts.release());
  }

 private:
  bool counts_null_;
  size_t bytes_ = 0;  // That update() added to the sketches.
  std::vector<DistinctSketch> sketches_;
};

Binding bind_approx_n_unique(const Call& call) {
  const bool ignores_nulls = call.options.get<bool>("ignore_nulls");
  const DataType& type = call.type();
  const bool by_labels = has_categorical(type) && !has_part(type, is_extension);
  const DataType hashed = by_labels ? hashed_type(type) : type;
  return {
      UInt32,
      ignores_nulls ? null_skipping<DistinctEstimate>(false) : reduction_of<DistinctEstimate>(true),
      {hashed}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("approx_n_unique", 1, bind_approx_n_unique, {.options = {{"ignore_nulls", false}}});
});

}  // namespace
}  // namespace frazil
