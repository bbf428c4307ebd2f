// Rows by position: slice, head, tail, gather, get, item, gather_every, arg_true, append.
#include "frazil/function/rows/picking.h"

#include <bit>
#include <utility>

#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

struct Range {
  int128_t start;
  int128_t end;
};

using Stretches = std::vector<Piecewise::Spliced::Stretch>;
// The range may reach outside the segment.
using RangeOf = Range (*)(Segments arguments, size_t segment, int64_t size);

template <RangeOf kRangeOf>
Piecewise::Spliced::Stretch kept_stretch(Segments arguments, size_t segment) {
  const auto size = static_cast<int64_t>(arguments[0].length(segment));
  const Range range = kRangeOf(arguments, segment, size);
  const auto start = static_cast<size_t>(std::clamp<int128_t>(range.start, 0, size));
  return {0, start, static_cast<size_t>(std::clamp<int128_t>(range.end, start, size)) - start};
}

template <RangeOf kRangeOf>
[[gnu::flatten]] Segmented cut(Segments arguments) {
  const Segmented& input = arguments[0];
  RowPicker picker;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const auto kept = kept_stretch<kRangeOf>(arguments, segment);
    if (input.count() == 1) return as_one_segment(input.values.slice(kept.first, kept.count));
    picker.pick_range(input.start(segment) + kept.first, kept.count);
    picker.close_segment();
  }
  return picker.finish(input.values);
}

Range slice(Segments arguments, size_t segment, int64_t size) {
  const int128_t offset = parameter(arguments[1], segment, "offset");
  const int128_t start = offset < 0 ? offset + size : offset;
  const auto length = optional_parameter(arguments[2], segment, "length");
  if (!length) return {start, size};
  return {start, *length + (*length < 0 ? size : start)};
}

Range head(Segments arguments, size_t segment, int64_t size) {
  const int64_t count = optional_parameter(arguments[1], segment, "n").value_or(size);
  return {0, count < 0 ? size + count : count};
}

Range tail(Segments arguments, size_t segment, int64_t size) {
  const int128_t count = optional_parameter(arguments[1], segment, "n").value_or(size);
  return {count < 0 ? -count : size - count, size};
}

// The arguments are the values, and then integers.
Binding picking_by_numbers(const Call& call, SegmentKernel kernel, Piecewise piecewise) {
  require_integers(call, 1);
  std::vector<DataType> casts(call.arguments.size(), Int64);
  casts[0] = call.type();
  return in_pieces(segmentwise(call.type(), ResultLength::Changed, std::move(kernel), casts),
                   std::move(piecewise));
}

template <RangeOf kRangeOf>
Binding bind_cutting(const Call& call) {
  const auto stretches = [](Segments outlines) {
    return Stretches{kept_stretch<kRangeOf>(outlines, 0)};
  };
  return picking_by_numbers(call, cut<kRangeOf>, {Piecewise::Spliced{stretches}});
}

// Each segment goes on from `seen` earlier rows.
Segmented gather_every(Segments arguments, size_t seen, bool of_lists = false) {
  const Segmented& input = arguments[0];
  RowPicker picker;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const int64_t step = parameter(arguments[1], segment, "n");
    const int64_t offset = parameter(arguments[2], segment, "offset");
    if (step <= 0 || offset < 0) {
      const char* message = "in `gather_every`, n should be positive, and offset not negative";
      if (of_lists && step == 0) throw ComputeError(message);
      throw InvalidOperationError(message);
    }
    const size_t first =
        std::cmp_less_equal(seen, offset) ? offset - seen : (step - (seen - offset) % step) % step;
    for (size_t i = first, size = input.length(segment), start = input.start(segment); i < size;
         i += step)
      picker.pick(start + i);
    picker.close_segment();
  }
  return picker.finish(input.values);
}

Binding bind_gather_every(const Call& call) {
  const auto resume = [seen = size_t{0}](Segments piece, bool /*is_last*/) mutable {
    return gather_every(piece, std::exchange(seen, seen + piece[0].length(0))).values;
  };
  const bool of_lists = call.options.has("of_lists");
  return picking_by_numbers(call, [=](Segments in) { return gather_every(in, 0, of_lists); },
                            {.way = Piecewise::Streamed{resume}, .is_quicker = true});
}

Segmented gather_at(const Segmented& input, const Segmented& indices, bool null_on_oob) {
  const auto* wanted = indices.values.values<int64_t>();
  const Bitmap& valid = indices.values.validity();
  Vector<uint32_t> rows(indices.values.size(), RowPicker::kNullRow);
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const size_t size = input.length(segment);
    long_range(indices.start(segment), indices.start(segment + 1),
               [=, &valid, out = rows.data(), start = input.start(segment)](size_t i) {
                 if (valid && !valid[i]) return;
                 if (const auto row = gathered_row(wanted[i], size, null_on_oob))
                   out[i] = static_cast<uint32_t>(start + *row);
               });
  }
  return {take_or_null(input.values, std::move(rows)), indices.offsets};
}

Binding bind_gather(const Call& call) {
  if (is_list_like(call.type(1)) && call.name == "gather") {
    const ExprPtr indices = make_expr("explode", {make_argument(1)}, {{"keep_nulls", false}});
    return rewrite(
        make_expr(std::string(call.name), {make_argument(0), indices}, call.options.given()));
  }
  require_integers(call, 1);
  const bool null_on_oob = call.options.get<bool>("null_on_oob");
  const bool is_single = call.name == "get";
  const auto kernel = [=](Segments arguments) {
    if (is_single) require_scalar(arguments[1], "index");
    return gather_at(arguments[0], arguments[1], null_on_oob);
  };
  Binding binding = segmentwise(call.type(), is_single ? ResultLength::One : ResultLength::Changed,
                                kernel, {call.type(), Int64});
  binding.fallible = !null_on_oob;
  return in_pieces(std::move(binding), {Piecewise::Basic::Gather});
}

Binding bind_item(const Call& call) {
  const auto kernel = [allow_empty = call.options.get<bool>("allow_empty")](Segments in) {
    Vector<uint32_t> rows(in[0].count());
    for (size_t segment = 0; segment < rows.size(); ++segment) {
      const size_t size = in[0].length(segment);
      if (size > 1 || (size == 0 && !allow_empty)) {
        fail<ComputeError>("aggregation 'item' expected a single value, got {} values", size);
      }
      rows[segment] = size == 0 ? RowPicker::kNullRow : in[0].offsets[segment];
    }
    return one_for_each_segment(gather_or_null(in[0].values, std::move(rows)));
  };
  return in_pieces(fallible({call.type(), WholeSegment{ResultLength::One, kernel}}),
                   {Piecewise::Basic::Outlined});
}

Segmented arg_true(Segments arguments) {
  const Segmented& input = arguments[0];
  const Indices rows = Indices::of_set_bits(true_bits(input.values), input.values.size());
  if (input.count() == 1) return as_one_segment(Column::of_values(UInt32, rows.buffer()));
  RowPicker picker;
  const uint32_t* next = rows.begin();
  for (size_t segment = 0; segment < input.count(); ++segment) {
    for (; next != rows.end() && *next < input.start(segment + 1); ++next)
      picker.pick(*next - input.start(segment));
    picker.close_segment();
  }
  return picker.finish();
}

Binding bind_append(const Call& call) {
  const bool upcasts = call.options.get<bool>("upcast");
  if (!upcasts && !differs_only_by_nulls(call.type(1), call.type(0))) {
    fail<SchemaError>("type {} is incompatible with expected type {}", call.type(1).short_name(),
                      call.type(0).short_name());
  }
  const DataType type = common_type(call);
  const auto kernel = [](Segments in) { return append_segments(in[0], in[1]); };
  const auto stretches = [](Segments outlines) {
    return Stretches{{0, 0, outlines[0].length(0)}, {1, 0, outlines[1].length(0)}};
  };
  return in_pieces(segmentwise(type, ResultLength::Changed, kernel, {type, type}),
                   {Piecewise::Spliced{stretches}});
}

// Whether a column of `type` could hold the element, so that not finding it means something.
bool could_hold(const DataType& type, const Argument& element) {
  if (type.is_null() || element.type.is_null()) return true;
  if (type.is_numeric() != element.type.is_numeric()) return false;
  // A bare float means its nearest value, as it does in a comparison.
  if (!type.is_numeric() || !element.literal || (type.is_float() && element.type.is_float()))
    return true;
  return convert_exactly(*element.literal, type).has_value();
}

// Instants are equal whatever zones show them.
Binding bind_index_of(const Call& call) {
  if (!could_hold(call.type(), call.arguments[1])) {
    fail<InvalidOperationError>("`index_of` cannot cast this {} value losslessly to {}",
                                call.type(1).short_name(), call.type().short_name());
  }
  ExprPtr wanted = make_expr("as_scalar", {make_argument(1)}, {{"what", "element"}});
  if (call.arguments[1].literal) wanted = make_argument(1);
  if (call.type().id() == TypeId::Datetime && call.type(1).id() == TypeId::Datetime) {
    wanted = make_cast(wanted, Datetime(call.type(1).time_unit(), call.type().time_zone()));
  }
  const ExprPtr found = make_expr("eq_missing", {make_argument(0), wanted});
  return rewrite(make_expr("first_true", {found}));
}

Binding bind_first_true(const Call& call) {
  if (call.type() != Boolean && !call.type().is_null()) call.refuse();
  const auto kernel = [](Segments in) {
    const Bitmap is_true = true_bits(in[0].values);
    RowPicker picker;
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      const Bitmap own = is_true.slice(in[0].start(segment));
      const size_t size = in[0].length(segment);
      size_t row = 0;
      while (row < size && own.word(row / 64) == 0) row += 64;
      if (row < size) row += std::countr_zero(own.word(row / 64));
      row < size ? picker.pick(row) : picker.pick_null();
      picker.close_segment();
    }
    return picker.finish();
  };
  return in_pieces(segmentwise(UInt32, ResultLength::One, kernel, {Boolean}),
                   {.way = Piecewise::Basic::BestPlace, .is_quicker = true});
}

// Its argument, which must be one value; the option `what` names it.
Binding bind_as_scalar(const Call& call) {
  const auto kernel = [what = call.options.get<std::string>("what")](Segments in) {
    require_scalar(in[0], what);
    return in[0];
  };
  return in_pieces(fallible({call.type(), WholeSegment{ResultLength::One, kernel}}),
                   {Piecewise::Basic::Outlined});
}

size_t repetitions(Segments arguments, size_t segment) {
  const int64_t count = parameter(arguments[1], segment, "n");
  if (count < 0) fail<ComputeError>("cannot repeat a value {} times", count);
  check_row_count(count);
  return count;
}

Segmented repeat(Segments arguments) {
  require_scalar(arguments[0], "value");
  RowPicker picker;
  for (size_t segment = 0; segment < arguments[0].count(); ++segment) {
    picker.repeat(segment, repetitions(arguments, segment));
    picker.close_segment();
  }
  return picker.finish(arguments[0].values);
}

Binding bind_repeat(const Call& call) {
  if (!call.type(1).is_integer() && !call.type(1).is_null()) refuse_with<SchemaError>(call);
  const auto stretches = [](Segments outlines) {
    require_scalar(outlines[0], "value");
    return Stretches{{0, 0, repetitions(outlines, 0)}};
  };
  return picking_by_numbers(call, repeat, {Piecewise::Spliced{stretches}});
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("slice", 3, bind_cutting<slice>);
  registry.add("head", 2, bind_cutting<head>);
  registry.add("tail", 2, bind_cutting<tail>);
  registry.add("gather_every", 3, bind_gather_every, {.options = {{"of_lists", OptionKind::Flag}}});
  registry.add("repeat", 2, bind_repeat);
  registry.add("gather", 2, bind_gather, {.options = {common_options::null_on_oob()}});
  registry.add("get", 2, bind_gather, {.options = {common_options::null_on_oob()}});
  registry.add("item", 1, bind_item, {.options = common_options::item()});
  registry.add("arg_true", 1, [](const Call& call) {
    if (call.type() != Boolean && !call.type().is_null()) refuse_with<SchemaError>(call);
    return restated(segmentwise(UInt32, ResultLength::Changed, arg_true, {Boolean}), [] {
      return make_expr("filter", {make_places(make_argument(0)), make_argument(0)});
    });
  });
  registry.add("first_true", 1, bind_first_true, kInternal);
  registry.add("index_of", 2, bind_index_of);
  registry.add("as_scalar", 1, bind_as_scalar,
               {.options = {required("what", OptionKind::Text)}, .properties = kInternal});
  registry.add("append", 2, bind_append,
               {.options = {{"upcast", true}}, .properties = kPassesValuesOn});
  registry.add("extend_constant", 3, [](const Call& call) {
    const ExprPtr value = make_fitted(make_argument(1), call.type());
    return rewrite(make_expr(
        "append",
        {make_argument(0), make_expr("repeat", {value, make_cast(make_argument(2), Int64)})}));
  });
  registry.add("drop_nulls", 1, [](const Call&) {
    const ExprPtr values = make_argument(0);
    return rewrite(make_expr("filter", {values, make_expr("is_not_null", {values})}));
  });
  registry.add("drop_nans", 1, [](const Call& call) {
    const ExprPtr values = make_argument(0);
    if (!call.type().is_float()) return rewrite(values);
    const ExprPtr kept =
        make_expr("ne_missing", {make_expr("is_nan", {values}), make_literal(true)});
    return rewrite(make_expr("filter", {values, kept}));
  });
});

}  // namespace
}  // namespace frazil
