#include "frazil/frontend/sql/range_source.h"

#include "frazil/base/check.h"
#include "frazil/plan/table_source.h"

namespace frazil::sql_frontend {
namespace {

// The scan lists its morsels, so a huge range has larger ones rather than more.
constexpr size_t kMaxMorsels = 1 << 16;

class RangeReader final : public MorselReader {
 public:
  RangeReader(uint64_t first, uint64_t step, size_t rows)
      : first_(first), step_(step), rows_left_(rows) {}

  size_t advance(size_t max_rows) override {
    first_ += window_ * step_;
    window_ = std::min(max_rows, rows_left_);
    rows_left_ -= window_;
    return window_;
  }

  Column read(size_t /*column*/, const Indices* rows) override {
    Vector<uint64_t> values(rows != nullptr ? rows->size() : window_);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = first_ + step_ * (rows != nullptr ? (*rows)[i] : i);
    return Column::of_values(Int64, values.release());
  }

 private:
  // Unsigned, since a step may wrap on the way to a value that fits.
  uint64_t first_;
  uint64_t step_;
  size_t rows_left_;
  size_t window_ = 0;
};

class Range final : public Source, public Dataset, public std::enable_shared_from_this<Range> {
 public:
  Range(const std::string& name, int64_t first, int64_t step, size_t rows)
      : schema_{{name, Int64}},
        first_(first),
        step_(step),
        rows_(rows),
        morsel_rows_(std::max(morsel_rows_for(rows), rows / kMaxMorsels + 1)) {}

  std::shared_ptr<const Dataset> open() const override { return shared_from_this(); }
  std::string describe() const override {
    return fmt::format("{} integers from {} by {}", rows_, first_, step_);
  }
  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return divide_up(rows_, morsel_rows_); }
  std::optional<size_t> morsel_rows(size_t morsel) const override {
    return std::min(morsel_rows_, rows_ - morsel * morsel_rows_);
  }
  size_t estimated_rows() const override { return rows_; }
  std::optional<MorselBounds> bounds(size_t /*column*/) const override {
    std::array<Vector<uint64_t>, 2> ends;
    for (size_t morsel = 0; morsel < morsel_count(); ++morsel) {
      ends[step_ > 0 ? 0 : 1].push_back(value_at(morsel * morsel_rows_));
      ends[step_ > 0 ? 1 : 0].push_back(value_at(morsel * morsel_rows_ + *morsel_rows(morsel) - 1));
    }
    return MorselBounds{Column::of_values(Int64, ends[0].release()),
                        Column::of_values(Int64, ends[1].release()),
                        Column::of_values(UInt64, Vector<uint64_t>(morsel_count(), 0).release())};
  }
  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> /*columns*/) const override {
    return std::make_unique<RangeReader>(value_at(morsel * morsel_rows_), step_,
                                         *morsel_rows(morsel));
  }

 private:
  uint64_t value_at(size_t row) const {
    return static_cast<uint64_t>(first_) + static_cast<uint64_t>(step_) * row;
  }

  Schema schema_;
  int64_t first_;
  int64_t step_;
  size_t rows_;
  size_t morsel_rows_;
};

}  // namespace

std::shared_ptr<const Source> range_source(const std::string& function,
                                           std::span<const BoundPtr> arguments) {
  std::vector<int64_t> numbers;
  for (const BoundPtr& argument : arguments) {
    if (!argument->is_literal() || !argument->type.is_integer() || !argument->values.is_valid(0))
      return nullptr;
    numbers.push_back(Scalar::at(argument->values, 0).as_int());
  }
  if (numbers.empty() || numbers.size() > 3) return nullptr;
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  const int128_t step = numbers.size() == 3 ? numbers[2] : 1;
  if (step == 0) fail<InvalidOperationError>("the step of {} cannot be zero", function);
  const int128_t sign = step > 0 ? 1 : -1;
  const int128_t distance =
      (int128_t{numbers[1]} - numbers[0]) * sign - (function == "range" ? 1 : 0);
  const int128_t rows = distance < 0 ? 0 : distance / (step * sign) + 1;
  if (rows > INT64_MAX)
    fail<InvalidOperationError>("{} may have at most {} rows", function, INT64_MAX);
  return std::make_shared<Range>(function, numbers[0], static_cast<int64_t>(step),
                                 static_cast<size_t>(rows));
}

}  // namespace frazil::sql_frontend
