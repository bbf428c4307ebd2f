// Functions of the distinct values in a segment: unique, n_unique.
#include "frazil/algorithm/grouper.h"
#include "frazil/algorithm/key_words.h"
#include "frazil/algorithm/partition.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

// Up to here, comparing a row with all earlier ones beats hashing it.
constexpr size_t kShortSegment = 16;

// Marks the rows whose value is new to their segment.
Bitmap first_occurrences(const Segmented& input) {
  const Column& values = input.values;
  size_t longest = 0;
  for (size_t i = 0; i < input.count(); ++i) longest = std::max(longest, input.length(i));
  const Vector<uint32_t> segments = segment_ids(input.offsets);
  if (longest <= kShortSegment && key_word_count(values.type()) == 1 && !values.validity()) {
    Vector<uint64_t> scratch;
    const uint64_t* words = key_words(values, 0, scratch);
    return long_test(values.size(), [&](size_t row) {
      return std::count(words + input.start(segments[row]), words + row, words[row]) == 0;
    });
  }
  // A value is new to a segment unless that is where it was last seen.
  Vector<uint32_t> ids(values.size());
  Grouper grouper({&values.type(), 1});
  grouper.insert({&values, 1}, values.size(), ids.data());
  Vector<uint32_t> last_segment(grouper.size(), kNoId);
  return long_test(values.size(), [&](size_t row) {
    return std::exchange(last_segment[ids[row]], segments[row]) != segments[row];
  });
}

Segmented unique(std::span<const Segmented> arguments) {
  return keep_rows(arguments[0], first_occurrences(arguments[0]));
}

Segmented n_unique(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  const Bitmap firsts = first_occurrences(input);
  Vector<uint32_t> counts(input.count(), 0);
  for (size_t segment = 0; segment < input.count(); ++segment) {
    long_range(input.start(segment), input.start(segment + 1),
               [&](size_t row) { counts[segment] += firsts[row] ? 1 : 0; });
  }
  return one_for_each_segment(Column::of_values(UInt32, counts.release()));
}

Binding bind_unique(const Call& call) {
  const Binding binding{.type = call.type(),
                        .implementation = WholeSegment{ResultLength::Changed, unique},
                        .reads_order = call.name == "unique"};
  return restated(binding, [] {
    const ExprPtr values = make_argument(0);
    return make_expr("filter", {values, make_expr("is_first_distinct", {values})});
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("unique", 1, bind_unique,
               {.options = common_options::unique(), .id = FunctionId::Unique});
  // As `unique`, for an aggregate to which their order makes no difference.
  registry.add("distinct_values", 1, bind_unique,
               {.properties = kInternal, .id = FunctionId::Unique});
  registry.add(
      "n_unique", 1,
      [](const Call&) { return Binding{UInt32, WholeSegment{ResultLength::One, n_unique}}; },
      {.id = FunctionId::NUnique});
});

}  // namespace
}  // namespace frazil
