// Functions that keep, move or collect a segment's rows: filter, sort, reverse, implode.
#include "frazil/algorithm/partition.h"
#include "frazil/algorithm/sort.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/registry.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

Segmented filter(std::span<const Segmented> arguments) {
  const std::vector<Segmented> aligned = broadcast(arguments);
  const Column mask = flatten(aligned[1].values);
  return keep_rows(aligned[0], intersect(mask.bits(), mask.validity(), mask.size()));
}

Segmented sort(const Segmented& input, SortOrder order) {
  return {gather(input.values, sort_within(input.offsets, {input.values}, {order})), input.offsets};
}

Segmented reverse(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  Vector<uint32_t> rows = segment_ids(input.offsets);
  long_loop(rows.size(), [&](size_t row) {
    rows[row] = input.offsets[rows[row]] + (input.offsets[rows[row] + 1] - 1 - row);
  });
  return {gather(input.values, std::move(rows)), input.offsets};
}

Segmented implode(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  Vector<int64_t> offsets(input.offsets.size());
  std::ranges::copy(input.offsets, offsets.begin());
  return one_for_each_segment(
      Column::of_lists(List(input.values.type()), offsets.release(), input.values));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "filter", 2,
      [](const Call& call) {
        if (call.type(1) != Boolean && !call.type(1).is_null()) {
          fail<SchemaError>("invalid predicate of `filter`: expected `Boolean`, got `{}` for '{}'",
                            call.type(1).short_name(), call.arguments[1].name);
        }
        return in_pieces(
            {call.type(), WholeSegment{ResultLength::Changed, filter}, {call.type(), Boolean}},
            {Piecewise::Basic::Separable});
      },
      {.properties = kRowSeparable, .id = FunctionId::Filter});
  registry.add("sort", 1,
               [](const Call& call) {
                 const SortOrder order{call.options.get<bool>("descending"),
                                       call.options.get<bool>("nulls_last")};
                 const auto kernel = [order](std::span<const Segmented> input) {
                   return sort(input[0], order);
                 };
                 return Binding{.type = call.type(),
                                .implementation = WholeSegment{ResultLength::Same, kernel},
                                .reads_order = true};
               },
               {.options = common_options::order(), .id = FunctionId::Sort});
  registry.add("reverse", 1,
               [](const Call& call) {
                 return Binding{.type = call.type(),
                                .implementation = WholeSegment{ResultLength::Same, reverse},
                                .reads_order = true};
               },
               {.id = FunctionId::Reverse});
  registry.add("implode", 1, [](const Call& call) {
    return in_pieces(
        segmentwise(List(call.type()), ResultLength::One, implode),
        {Piecewise::MustFit{"a list is one value, and `agg` makes one of any result that is not a "
                            "single value. Reduce or cut the values first, group by more keys, or "
                            "use `over` to keep them as rows"}});
  });
});

}  // namespace
}  // namespace frazil
