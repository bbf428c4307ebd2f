// The value of another row: at a distance, for SQL's lag and lead, or at a place in a window frame.
#include <cstdlib>

#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"
#include "frazil/function/window/frames.h"

namespace frazil {
namespace {

// The rows that count: all, or those that are not null.
class CountedRows {
 public:
  CountedRows(const Column& values, bool ignores_nulls) {
    if (!ignores_nulls || !values.validity()) return;
    rows_ = Indices::of_set_bits(values.validity(), values.size());
    before_.resize(values.size() + 1, 0);
    for (size_t row = 0; row < values.size(); ++row)
      before_[row + 1] = before_[row] + (values.is_valid(row) ? 1 : 0);
  }

  // The `number`th among these rows, counted from one at either end. If there are too few, gives
  // kNullRow and takes their count off `number`.
  uint32_t find(uint32_t start, uint32_t end, bool from_end, uint64_t& number) const {
    const uint32_t first = before_.empty() ? start : before_[start];
    const uint32_t last = before_.empty() ? end : before_[end];
    if (number > last - first) {
      number -= last - first;
      return RowPicker::kNullRow;
    }
    const auto place = static_cast<uint32_t>(from_end ? last - number : first + number - 1);
    return before_.empty() ? place : rows_[place];
  }

 private:
  Indices rows_;
  Vector<uint32_t> before_;
};

uint64_t magnitude(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

// The arguments are the values, the distance, and what to give where there is no such row.
Column at_distance(Segments in, bool looks_back, bool ignores_nulls) {
  const Indices& offsets = in[0].offsets;
  const CountedRows counted(in[0].values, ignores_nulls);
  const Column distances = flatten(broadcast_to(in[1], offsets));
  Vector<uint32_t> rows(distances.size(), RowPicker::kNullRow);
  for (size_t segment = 0; segment < in[0].count(); ++segment) {
    for (uint32_t row = offsets[segment]; row < offsets[segment + 1]; ++row) {
      if (!distances.is_valid(row)) continue;
      const int64_t distance = distances.values<int64_t>()[row];
      uint64_t number = magnitude(distance);
      rows[row] = distance == 0 ? row
                  : (distance > 0) == looks_back
                      ? counted.find(offsets[segment], row, /*from_end=*/true, number)
                      : counted.find(row + 1, offsets[segment + 1], /*from_end=*/false, number);
    }
  }
  if (in[2].values.null_count() == in[2].values.size())
    return gather_or_null(in[0].values, std::move(rows));
  const Bitmap needs_no_default = Bitmap::from_test(rows.size(), [&](size_t row) {
    return rows[row] != RowPicker::kNullRow || !distances.is_valid(row);
  });
  return choose(needs_no_default, flatten(gather_or_null(in[0].values, std::move(rows))),
                flatten(broadcast_to(in[2], offsets)));
}

Binding bind_at_distance(const Call& call) {
  const std::optional<DataType> type = supertype(std::array{call.arguments[0], call.arguments[2]});
  if (!type || (!call.type(1).is_integer() && !call.type(1).is_null())) call.refuse();
  const bool looks_back = call.name == "lag";
  const bool ignores_nulls = call.options.get<bool>("ignore_nulls");
  Binding binding =
      for_each_row(*type, [=](Segments in) { return at_distance(in, looks_back, ignores_nulls); },
                   {*type, Int64, *type});
  const std::optional<Scalar>& distance = call.arguments[1].literal;
  if (ignores_nulls || !distance || distance->is_null() ||
      std::abs(distance->as_double()) > kMaxColumnRows)
    return binding;
  const size_t reach = magnitude(distance->as_int());
  return in_pieces(std::move(binding), {Piecewise::Reach{reach, reach}});
}

// After the frame come the values, and the number of the one to pick.
Column nth_in_frames(Segments in, bool from_end, bool ignores_nulls) {
  const Frames frames = Frames::of_arguments(in);
  const Column values = flatten(broadcast_to(in[kFrameArguments], in[0].offsets));
  const Column numbers = flatten(broadcast_to(in[kFrameArguments + 1], in[0].offsets));
  const CountedRows counted(values, ignores_nulls);
  Vector<uint32_t> rows(values.size(), RowPicker::kNullRow);
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!numbers.is_valid(row) || numbers.values<int64_t>()[row] <= 0) continue;
    uint64_t number = numbers.values<uint64_t>()[row];
    const uint32_t frame = frames.frame_of_row[row];
    for (size_t i = 0; i < frames.runs.size() && rows[row] == RowPicker::kNullRow; ++i) {
      const Frames::Run& run = frames.runs[from_end ? frames.runs.size() - 1 - i : i];
      rows[row] = counted.find(run.starts[frame], run.ends[frame], from_end, number);
    }
  }
  return gather_or_null(values, std::move(rows));
}

Binding bind_nth_in_frame(const Call& call) {
  const auto kernel = [from_end = call.options.get<bool>("from_end"),
                       ignores_nulls = call.options.get<bool>("ignore_nulls")](Segments in) {
    return nth_in_frames(in, from_end, ignores_nulls);
  };
  const DataType& type = call.type(kFrameArguments);
  Binding binding = for_each_row(type, kernel, {call.type(), Int64, Int64, Int64, type, Int64});
  binding.name = call.arguments[kFrameArguments].name;
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"lag", "lead"}) {
    registry.add(name, 3, bind_at_distance,
                 {.options = {{"ignore_nulls", false}}, .properties = kInternal});
  }
  registry.add(
      "nth_in_frame", kFrameArguments + 2, bind_nth_in_frame,
      {.options = {{"from_end", false}, {"ignore_nulls", false}}, .properties = kInternal});
});

}  // namespace
}  // namespace frazil
