// Reductions that count rows: len, count, null_count, any, all.
#include <bit>
#include "frazil/base/check.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

enum class Counted : uint8_t { Rows, Values, Nulls, Trues };

// With few groups, consecutive rows wait on each other's counter, so they take turns among copies.
constexpr size_t kFewGroups = 32;
constexpr size_t kCounterCopies = 4;

class Counter final : public Accumulator {
 public:
  explicit Counter(Counted counted) : counted_(counted) {}

  void resize(size_t groups) override { counts_.resize(groups, 0); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    if (counted_ == Counted::Nulls && !arguments[0].validity()) return;
    const Bitmap selected = selected_rows(arguments, rows);
    uint64_t* counts = counts_.data();
    if (groups == nullptr) {
      counts[0] += selected ? selected.count_set(rows) : rows;
    } else if (counts_.size() <= kFewGroups) {
      uint32_t copies[kFewGroups][kCounterCopies] = {};
      for_each_valid(selected, groups, rows,
                     [&](size_t group, size_t row) { ++copies[group][row % kCounterCopies]; });
      for (size_t group = 0; group < counts_.size(); ++group) {
        for (const uint32_t count : copies[group]) counts[group] += count;
      }
    } else {
      update_each(counts_, selected, groups, rows, [=](size_t group, size_t) { ++counts[group]; });
    }
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    const Bitmap selected = selected_rows(arguments, offsets[offsets.size() - 1]);
    uint64_t* const counts = counts_.data() + first_group;
    const uint32_t* const bounds = offsets.data();
    const size_t runs = offsets.size() - 1;
    if (!selected) {
      for (size_t run = 0; run < runs; ++run) counts[run] += bounds[run + 1] - bounds[run];
      return;
    }
    // A run's count is the difference of the counts before its two ends.
    const size_t rows = offsets[runs];
    Vector<uint64_t> words(rows / 64 + 1, 0);
    for (size_t i = 0; i < divide_up(rows, 64); ++i) words[i] = selected.word(i);
    Vector<uint32_t> before(words.size());
    vectorized([=, words = std::span(words.data(), words.size()), before = before.data()] {
      uint32_t total = 0;
      for (size_t i = 0; i < words.size(); ++i)
        before[i] = std::exchange(total, total + std::popcount(words[i]));
      const auto count_before = [=](uint32_t row) {
        return before[row / 64] + std::popcount(words[row / 64] & ((uint64_t{1} << row % 64) - 1));
      };
      uint32_t counted = count_before(bounds[0]);
      for (size_t run = 0; run < runs; ++run) {
        const uint32_t next = count_before(bounds[run + 1]);
        counts[run] += next - std::exchange(counted, next);
      }
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    for_each_valid({}, groups, rows,
                   [counts = counts_.data(), other = state[0].values<uint64_t>()](
                       size_t group, size_t row) { counts[group] += other[row]; });
  }

  std::vector<Column> export_state() override {
    return {Column::of_values(UInt64, counts_.release())};
  }

  Column finish() override {
    Vector<uint32_t> narrow(counts_.size());
    for (size_t group = 0; group < counts_.size(); ++group) {
      if (counts_[group] > UINT32_MAX) {
        fail<ComputeError>("a count of {} does not fit in UInt32", counts_[group]);
      }
      narrow[group] = static_cast<uint32_t>(counts_[group]);
    }
    return Column::of_values(UInt32, narrow.release());
  }

 private:
  Bitmap selected_rows(std::span<const Column> arguments, size_t rows) const {
    switch (counted_) {
      case Counted::Rows: return {};
      case Counted::Values: return arguments[0].validity();
      case Counted::Nulls: return invert(arguments[0].validity(), rows);
      default: return intersect(arguments[0].bits(), arguments[0].validity(), rows);
    }
  }

  Counted counted_;
  Vector<uint64_t> counts_;
};

// `any` is the greatest of the values and `all` the least, with a neutral one for none.
Binding bind_truth(const Call& call) {
  if (call.type() != Boolean && !call.type().is_null() && !call.type().is_numeric()) call.refuse();
  const bool is_any = call.name == "any";
  const ExprPtr values = make_cast(make_argument(0), Boolean);
  const ExprPtr neutral = make_literal(!is_any);
  ExprPtr result = make_expr("coalesce", {make_expr(is_any ? "max" : "min", {values}), neutral});
  if (!call.options.get<bool>("ignore_nulls")) {
    const ExprPtr complete = make_expr("eq", {make_expr("null_count", {values}), make_literal(0U)});
    const ExprPtr doubt =
        make_expr("when", {complete, neutral, make_literal(Scalar::null(Boolean))});
    result = make_expr(is_any ? "or" : "and", {result, doubt});
  }
  return {Boolean, Rewrite{result}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("len", {0, 1},
               [](const Call& call) {
                 Binding binding{UInt32, reduction_of<Counter>(Counted::Rows)};
                 if (call.arguments.empty()) binding.name = "len";
                 return binding;
               },
               {.id = FunctionId::Len});
  registry.add("count", 1,
               [](const Call&) { return Binding{UInt32, null_skipping<Counter>(Counted::Values)}; },
               {.id = FunctionId::Count});
  registry.add("null_count", 1,
               [](const Call&) { return Binding{UInt32, reduction_of<Counter>(Counted::Nulls)}; });
  registry.add(
      "count_true", 1,
      [](const Call&) {
        return Binding{UInt32, null_skipping<Counter>(Counted::Trues), {Boolean}};
      },
      kInternal);
  registry.add("any", 1, bind_truth, {.options = common_options::any_or_all()});
  registry.add("all", 1, bind_truth, {.options = common_options::any_or_all()});
});

}  // namespace
}  // namespace frazil
