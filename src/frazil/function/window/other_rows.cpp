// The value of another row: at a distance, for SQL's lag and lead, or at a place in a window frame.
#include <cstdlib>

#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"
#include "frazil/function/window/frames.h"

namespace frazil {
namespace {

// A row that lies further away is not worth reading again as each piece's margin.
constexpr double kLongestMargin = 256;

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

// The arguments are the values, the distance, and what to give where there is no such row.
Column at_distance(Segments in, bool looks_back, bool ignores_nulls) {
  const Indices& offsets = in[0].offsets;
  const CountedRows counted(in[0].values, ignores_nulls);
  const Column distances = flatten(broadcast_to(in[1], offsets));
  Vector<uint32_t> rows(distances.size(), RowPicker::kNullRow);
  for (size_t segment = 0; segment < in[0].count(); ++segment) {
    long_range(offsets[segment], offsets[segment + 1], [&](uint32_t row) {
      if (!distances.is_valid(row)) return;
      const int64_t distance = distances.values<int64_t>()[row];
      auto number = static_cast<uint64_t>(magnitude_of(distance));
      rows[row] = distance == 0 ? row
                  : (distance > 0) == looks_back
                      ? counted.find(offsets[segment], row, /*from_end=*/true, number)
                      : counted.find(row + 1, offsets[segment + 1], /*from_end=*/false, number);
    });
  }
  if (in[2].values.null_count() == in[2].values.size())
    return gather_or_null(in[0].values, std::move(rows));
  const Bitmap needs_no_default = Bitmap::from_test(rows.size(), [&](size_t row) {
    return rows[row] != RowPicker::kNullRow || !distances.is_valid(row);
  });
  return choose(needs_no_default, flatten(gather_or_null(in[0].values, std::move(rows))),
                flatten(broadcast_to(in[2], offsets)));
}

// CountedRows as expressions, for a long segment. Numbers are Int128, so that none overflows.
struct CountedValues {
  ExprPtr counted() const { return ignores_nulls ? make_expr("drop_nulls", {values}) : values; }
  // How many of the rows before each of these places count.
  ExprPtr before(const ExprPtr& places) const {
    if (!ignores_nulls) return make_cast(places, Int128);
    const ExprPtr counts =
        make_expr("append", {make_literal(0U), make_expr("cum_count", {values})});
    return make_cast(make_gathered(counts, places), Int128);
  }
  ExprPtr at(const ExprPtr& numbers, const ExprPtr& exist) const {
    return make_gathered(counted(), make_cast(make_expr("keep_where", {numbers, exist}), Int64));
  }

  ExprPtr values;
  bool ignores_nulls;
};

ExprPtr make_is_within(const ExprPtr& numbers, const ExprPtr& first, const ExprPtr& end) {
  return make_expr("and", {make_expr("ge", {numbers, first}), make_expr("lt", {numbers, end})});
}

ExprPtr make_at_distance(bool looks_back, bool ignores_nulls) {
  const CountedValues rows{make_argument(0), ignores_nulls};
  const ExprPtr distance = make_cast(make_argument(1), Int128);
  const ExprPtr ahead = looks_back ? make_expr("neg", {distance}) : distance;
  const ExprPtr zero = make_literal(0);
  // Ahead of a row that does not count, the first that does has that row's own number.
  ExprPtr own = rows.before(make_places(rows.values));
  if (ignores_nulls) {
    const ExprPtr skips =
        make_expr("and", {make_expr("gt", {ahead, zero}), make_expr("is_null", {rows.values})});
    own = make_expr("sub", {own, make_cast(skips, Int128)});
  }
  const ExprPtr numbers = make_expr("add", {own, ahead});
  const ExprPtr exist = make_is_within(numbers, zero, make_length(rows.counted()));
  const ExprPtr found = make_expr("when", {make_expr("eq", {ahead, zero}), rows.values, exist,
                                           rows.at(numbers, exist), make_argument(2)});
  return make_expr("keep_where", {found, make_expr("is_not_null", {ahead})});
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
      std::abs(distance->as_double()) > kLongestMargin)
    return restated(std::move(binding),
                    [=] { return make_at_distance(looks_back, ignores_nulls); });
  const auto reach = static_cast<size_t>(magnitude_of(distance->as_int()));
  return in_pieces(std::move(binding), {Piecewise::Reach{reach, reach}});
}

// After the frame come the values, and the number of the one to pick.
Column nth_in_frames(Segments in, bool from_end, bool ignores_nulls) {
  const Frames frames = Frames::of_arguments(in);
  const Column values = flatten(broadcast_to(in[kFrameArguments], in[0].offsets));
  const Column numbers = flatten(broadcast_to(in[kFrameArguments + 1], in[0].offsets));
  const CountedRows counted(values, ignores_nulls);
  Vector<uint32_t> rows(values.size(), RowPicker::kNullRow);
  long_loop(rows.size(), [&](size_t row) {
    if (!numbers.is_valid(row) || numbers.values<int64_t>()[row] <= 0) return;
    uint64_t number = numbers.values<uint64_t>()[row];
    const uint32_t frame = frames.frame_of_row[row];
    for (size_t i = 0; i < frames.runs.size() && rows[row] == RowPicker::kNullRow; ++i) {
      const Frames::Run& run = frames.runs[from_end ? frames.runs.size() - 1 - i : i];
      rows[row] = counted.find(run.starts[frame], run.ends[frame], from_end, number);
    }
  });
  return gather_or_null(values, std::move(rows));
}

// For frames that exclude no row.
ExprPtr make_nth_in_frame(bool from_end, bool ignores_nulls) {
  // A scalar is repeated for each row.
  const ExprPtr every_row = make_expr("is_not_null", {make_places(make_argument(0))});
  const CountedValues rows{make_expr("keep_where", {make_argument(kFrameArguments), every_row}),
                           ignores_nulls};
  const auto edge = [&](size_t argument) {
    const ExprPtr place = make_expr("max_horizontal", {make_argument(argument), make_literal(0)});
    return rows.before(make_expr("min_horizontal", {place, make_length(rows.values)}));
  };
  const ExprPtr number = make_cast(make_argument(kFrameArguments + 1), Int128);
  const ExprPtr numbers =
      from_end ? make_expr("sub", {edge(2), number})
               : make_expr("add", {edge(1), make_expr("sub", {number, make_literal(1)})});
  return rows.at(numbers, make_is_within(numbers, edge(1), edge(2)));
}

Binding bind_nth_in_frame(const Call& call) {
  const bool from_end = call.options.get<bool>("from_end");
  const bool ignores_nulls = call.options.get<bool>("ignore_nulls");
  const auto kernel = [=](Segments in) { return nth_in_frames(in, from_end, ignores_nulls); };
  const DataType& type = call.type(kFrameArguments);
  Binding binding = for_each_row(type, kernel, {call.type(), Int64, Int64, Int64, type, Int64});
  binding.name = call.arguments[kFrameArguments].name;
  const std::optional<Scalar>& exclusion = call.arguments[kFrameArguments - 1].literal;
  if (exclusion != Scalar(static_cast<int64_t>(FrameExclusion::None)))
    return in_pieces(std::move(binding), {Piecewise::FrameReach{}});
  return restated(std::move(binding), [=] { return make_nth_in_frame(from_end, ignores_nulls); });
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
