// Functions of the order of values: sort_by, arg_sort, top_k, rank, arg_max, search_sorted.
#include <algorithm>
#include <numeric>

#include "frazil/algorithm/partition.h"
#include "frazil/column/row_bytes.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/order/searching.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/rows/random.h"
#include "frazil/function/segments.h"
#include "frazil/function/sort_flags.h"
#include "frazil/function/supertype.h"
#include "frazil/parallel/ranges.h"

namespace frazil {
namespace {

// For more rows than this, a radix sort of all beats a heap.
constexpr double kLargestHeap = 10'000;
// Shorter segments are quicker to sort all together than to check one by one.
constexpr size_t kRowsWorthOwnCheck = 256;

Indices sorted_rows(const Indices& offsets, Segments keys, const std::vector<SortOrder>& orders) {
  std::vector<Column> columns;
  for (const Segmented& key : keys) columns.push_back(broadcast_to(key, offsets));
  return sort_within(offsets, std::move(columns), orders);
}

Binding bind_sort_by(const Call& call) {
  const auto orders = sort_orders(call.options, call.arguments.size() - 1);
  return for_each_row(call.type(), [orders](Segments in) {
    return gather(in[0].values, sorted_rows(in[0].offsets, in.subspan(1), orders));
  });
}

Binding bind_arg_sort(const Call& call) {
  const size_t keys = call.arguments.size();
  const auto kernel = [orders = sort_orders(call.options, keys)](Segments in) {
    const Indices rows = sorted_rows(in[0].offsets, in, orders);
    Vector<uint32_t> places = segment_ids(in[0].offsets);
    long_loop(places.size(), [&](size_t i) { places[i] = rows[i] - in[0].offsets[places[i]]; });
    return Column::of_values(UInt32, places.release());
  };
  return restated(for_each_row(UInt32, kernel), [keys, options = call.options.given()] {
    std::vector arguments{make_cast(make_places(make_argument(0)), UInt32)};
    for (size_t i = 0; i < keys; ++i) arguments.push_back(make_argument(i));
    return make_expr("sort_by", arguments, options);
  });
}

// As a stable sort and a cut, by one key of numbers, but through a heap of only `k` rows.
Segmented first_by_number(Segments in, size_t wanted, bool descending) {
  const Segmented& input = in[0];
  const Column keys = widen(flatten(broadcast_to(in.size() > 2 ? in[2] : input, input.offsets)));
  RowPicker picker;
  StopPacer pacer;
  dispatch_wide(keys, [&]<typename T>(T) {
    using Bits = decltype(ordered_bits(T{}));
    struct Ranked {
      bool is_null;
      Bits bits;
      uint32_t row;
      auto operator<=>(const Ranked&) const = default;
    };
    const Bits flip = descending ? ~Bits{0} : Bits{0};
    const T* values = keys.values<T>();
    const auto ranked = [&](uint32_t row) {
      return keys.is_valid(row) ? Ranked{false, ordered_bits(values[row]) ^ flip, row}
                                : Ranked{true, 0, row};
    };
    Vector<Ranked> heap;
    for (size_t segment = 0; segment < input.count(); ++segment) {
      const uint32_t first = input.offsets[segment];
      heap.resize(std::min(wanted, input.length(segment)));
      for (uint32_t i = 0; i < heap.size(); ++i) heap[i] = ranked(first + i);
      std::make_heap(heap.begin(), heap.end());
      long_range(first + heap.size(), heap.empty() ? 0 : input.start(segment + 1),
                 [&, all = heap.data()](uint32_t row) {
                   // Most rows lose by this one comparison.
                   if ((ordered_bits(values[row]) ^ flip) >= all[0].bits && !all[0].is_null)
                       [[likely]]
                     return;
                   if (!keys.is_valid(row)) return;
                   std::pop_heap(heap.begin(), heap.end());
                   heap.back() = ranked(row);
                   std::push_heap(heap.begin(), heap.end());
                 });
      std::sort_heap(heap.begin(), heap.end());
      pacer.count(1 + heap.size());
      for (const Ranked& one : heap) picker.pick(one.row);
      picker.close_segment();
    }
  });
  return picker.finish(input.values);
}

// The arguments are the values, `k`, and any keys to use in place of the values.
Binding bind_top_k(const Call& call) {
  std::vector<ExprPtr> arguments = {make_argument(0)};
  for (size_t i = 2; i < call.arguments.size(); ++i) arguments.push_back(make_argument(i));
  if (arguments.size() == 1) arguments.push_back(arguments[0]);
  Option::List descending;
  for (const bool reverse : call.options.list<bool>("reverse")) {
    descending.emplace_back(reverse != (call.name == "top_k"));
  }
  if (descending.empty()) descending.emplace_back(call.name == "top_k");
  const ExprPtr sorted =
      make_expr("sort_by", arguments, {{"descending", descending}, {"nulls_last", true}});
  const ExprPtr first_sorted = make_expr("head", {sorted, make_argument(1)});
  const DataType& key = call.type(call.arguments.size() > 2 ? 2 : 0);
  const auto& count = call.arguments[1].literal;
  if (arguments.size() > 2 || descending.size() > 1 || (!key.is_numeric() && !key.is_temporal()) ||
      !count || !count->type().is_integer() || count->is_null() ||
      count->as_double() > kLargestHeap) {
    return rewrite(first_sorted);
  }
  const int64_t wanted = count->as_int();
  if (wanted < 0) fail<ComputeError>("`k` must not be negative, but is {}", wanted);
  std::vector<DataType> casts = {call.type(), Int64};
  casts.resize(call.arguments.size(), key);
  const auto kernel = [wanted, down = descending[0] == Option(true)](Segments in) {
    return first_by_number(in, wanted, down);
  };
  return restated(segmentwise(call.type(), ResultLength::Changed, kernel, casts),
                  [first_sorted] { return first_sorted; });
}

Column rank(const Segmented& input, RankMethod method, bool descending,
            std::optional<int64_t> seed) {
  std::vector<Column> keys = {input.values};
  if (method == RankMethod::Random) keys.push_back(random_words(input, seed));
  const Indices order = sort_within(input.offsets, keys, {keys.size(), {descending, descending}});
  const bool has_ties = method < RankMethod::Ordinal;
  const Bitmap starts =
      has_ties ? run_starts({gather(input.values, order), input.offsets}) : Bitmap();
  Vector<double> ranks(order.size(), 0);
  StopPacer pacer;
  for (size_t segment = 0; segment < input.count(); ++segment) {
    size_t first = input.start(segment);
    const size_t last = input.start(segment + 1);
    while (first < last && !input.values.is_valid(order[first])) ++first;
    size_t runs = 0;
    for (size_t start = first, end = 0; start < last; start = end) {
      for (end = start + 1; has_ties && end < last && !starts[end];) ++end;
      const double value = rank_of_tie(method, start - first, end - first, ++runs);
      long_loop(end - start, [&](size_t i) { ranks[order[start + i]] = value; });
      pacer.count(end - start);
    }
  }
  return narrow(Column::of_values(Float64, ranks.release(), input.values.validity()),
                rank_type(method));
}

Binding bind_rank(const Call& call) {
  const RankMethod method = rank_method_of(call.options);
  const bool descending = call.options.get<bool>("descending");
  return for_each_row(rank_type(method), [=, seed = seed_of(call.options)](Segments in) {
    return rank(in[0], method, descending, seed);
  });
}

// The first best row of each segment, counted from its start. NaN counts only without a number.
template <bool kGreatest, typename Read>
Column best_rows(const Segmented& input, const Read& read) {
  Vector<uint32_t> places(input.count(), 0);
  const Bitmap& valid = input.values.validity();
  const Bitmap validity = Bitmap::from_test(input.count(), [&](size_t segment) {
    const size_t end = input.start(segment + 1);
    size_t place = input.start(segment);
    while (valid && place < end && !valid[place]) ++place;
    if (place == end) return false;
    auto best = read(place);
    long_range(place, end, [&](size_t row) {
      const auto value = read(row);
      // Most rows lose by this one comparison.
      if (kGreatest ? value <= best : value >= best) [[likely]]
        return;
      if (value != value || (valid && !valid[row])) return;
      best = value;
      place = row;
    });
    places[segment] = static_cast<uint32_t>(place - input.start(segment));
    return true;
  });
  return Column::of_values(UInt32, places.release(), validity);
}

template <bool kGreatest>
Binding bind_arg_extreme(const Call& call) {
  const DataType& type = call.type();
  const auto kernel = [has_numbers = type.is_numeric() || type.is_temporal() ||
                                     type == Boolean](Segments in) {
    if (!has_numbers) {
      const Column keys = order_keys(in[0].values);
      return one_for_each_segment(
          best_rows<kGreatest>(in[0], [&](size_t row) { return keys.string_at(row); }));
    }
    const Column wide = widen(in[0].values);
    return one_for_each_segment(dispatch_wide(wide, [&]<typename T>(T) {
      return best_rows<kGreatest>(in[0], [in = wide.values<T>()](size_t row) { return in[row]; });
    }));
  };
  return in_pieces(segmentwise(UInt32, ResultLength::One, kernel),
                   {.way = Piecewise::Basic::BestPlace, .is_quicker = true});
}

// The arguments are a place among keys, the number of values and the number of keys.
Binding bind_place_among_values(const Call& /*call*/) {
  const Elementwise kernel = [](Columns columns) {
    const std::array counts{flatten(columns[1]), flatten(columns[2])};
    for (size_t row = 0; row < counts[0].size(); ++row) {
      const uint32_t values = counts[0].values<uint32_t>()[row];
      const uint32_t keys = counts[1].values<uint32_t>()[row];
      if (values != keys && counts[0].is_valid(row) && counts[1].is_valid(row)) {
        fail<ShapeError>("`by` must match the values: there are {} values but {} keys", values,
                         keys);
      }
    }
    return columns[0];
  };
  return fallible({UInt32, kernel, {UInt32, UInt32, UInt32}});
}

Binding bind_extreme_by(const Call& call) {
  const ExprPtr values = make_argument(0);
  const ExprPtr keys = make_argument(1);
  const ExprPtr place = make_expr("place_among_values",
                                  {make_expr(call.name == "max_by" ? "arg_max" : "arg_min", {keys}),
                                   make_expr("len", {values}), make_expr("len", {keys})});
  return rewrite(make_expr("get", {values, place}, {{"null_on_oob", true}}));
}

// The arguments are the values to place and then the sorted ones.
Column place_in_sorted(Segments in, SortedSearch search) {
  const Column wanted = search_keys(in[0].values);
  const Column sorted = search_keys(in[1].values);
  Vector<uint32_t> places(wanted.size());
  StopPacer pacer;
  for (size_t segment = 0; segment < in[0].count(); ++segment) {
    const size_t start = in[1].start(segment);
    const size_t end = in[1].start(segment + 1);
    if (start < end) search.find_nulls(sorted.is_valid(start), sorted.is_valid(end - 1));
    const size_t first = in[0].start(segment);
    pacer.count(in[0].length(segment));
    Ranges(in[0].length(segment)).for_each([&](size_t, size_t from, size_t to) {
      search.place_rows(sorted, start, end, wanted, first + from, first + to,
                        &places[first + from]);
    });
  }
  return Column::of_values(UInt32, places.release());
}

Binding bind_place_in_sorted(const Call& call) {
  const auto type = supertype(call.arguments);
  if (!type || (*type == String && (call.type(0).is_numeric() || call.type(1).is_numeric()))) {
    call.refuse();
  }
  for (const size_t side : {0, 1}) {
    if (!type->is_float() || !call.type(side).is_integer() || call.type(side).width() < 8) continue;
    std::vector<ExprPtr> arguments = all_arguments(call);
    arguments[side] = make_exact_cast(arguments[side], *type);
    Binding binding = rewrite(make_expr("place_in_sorted", arguments, call.options.given()));
    binding.name = call.arguments[1].name;
    return binding;
  }
  const auto kernel = [search = SortedSearch(call.options)](Segments in) {
    return place_in_sorted(in, search);
  };
  Binding binding = for_each_row(UInt32, kernel, {*type, *type});
  binding.name = call.arguments[1].name;
  return in_pieces(std::move(binding), {Piecewise::Basic::Search});
}

Binding bind_is_in_order(const Call& call) {
  const SortOrder order{call.options.get<bool>("descending"), call.options.get<bool>("nulls_last")};
  const auto holds = [order](const Column& values) {
    return are_in_order({&values, 1}, {&order, 1}, values.size());
  };
  const auto kernel = [order, holds](Segments in) {
    const Segmented& input = in[0];
    if (input.count() == 1 || input.values.size() >= input.count() * kRowsWorthOwnCheck) {
      return one_for_each_segment(Column::of_bits(
          input.count(), Bitmap::from_test(input.count(), [&](size_t segment) {
            return holds(input.values.slice(input.start(segment), input.length(segment)));
          })));
    }
    // The sort is stable, so it leaves an ordered segment's rows in their places.
    const Indices rows = sort_within(input.offsets, {input.values}, {order});
    const Bitmap verdicts = Bitmap::from_test(input.count(), [&](size_t segment) {
      return std::is_sorted(rows.data() + input.start(segment),
                            rows.data() + input.start(segment + 1));
    });
    return one_for_each_segment(Column::of_bits(input.count(), verdicts));
  };
  const auto resume = [holds, last = Column(), so_far = true](Segments piece,
                                                              bool is_last) mutable {
    if (const Column& values = piece[0].values; so_far && values.size() > 0) {
      so_far = holds(values) &&
               (!last || holds(concat_columns(last.type(), std::array{last, values.slice(0, 1)})));
      last = values.slice(values.size() - 1, 1);
    }
    return is_last ? Scalar(so_far).column() : Column::empty(Boolean);
  };
  return in_pieces(segmentwise(Boolean, ResultLength::One, kernel),
                   {.way = Piecewise::Streamed{resume}, .is_quicker = true});
}

// An option that is missing may have either value.
Binding bind_is_sorted(const Call& call) {
  const ExprPtr values = make_argument(0);
  ExprPtr result;
  for (const bool descending : {false, true}) {
    for (const bool nulls_last : {false, true}) {
      if (call.options.get_or("descending", descending) != descending ||
          call.options.get_or("nulls_last", nulls_last) != nulls_last) {
        continue;
      }
      const ExprPtr holds = make_expr("is_in_order", {values},
                                      {{"descending", descending}, {"nulls_last", nulls_last}});
      result = result ? make_expr("or", {result, holds}) : holds;
    }
  }
  return rewrite(result);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sort_by", Arity::variadic(2, /*fixed=*/1), bind_sort_by,
               {.options = common_options::order_by_keys(), .id = FunctionId::SortBy});
  registry.add("arg_sort", 1, bind_arg_sort, {.options = common_options::order_by_keys()});
  registry.add("arg_sort_by", Arity::variadic(), bind_arg_sort,
               {.options = common_options::order_by_keys()});
  registry.add("top_k", Arity::variadic(2, /*fixed=*/2), bind_top_k,
               {.options = {{"reverse", OptionKind::Flags, false}}});
  registry.add("bottom_k", Arity::variadic(2, /*fixed=*/2), bind_top_k,
               {.options = {{"reverse", OptionKind::Flags, false}}});
  registry.add(
      "rank", 1, bind_rank,
      {.options = {common_options::rank_method(), {"descending", false}, common_options::seed()},
       .id = FunctionId::Rank});
  registry.add("arg_min", 1, bind_arg_extreme<false>);
  registry.add("arg_max", 1, bind_arg_extreme<true>);
  registry.add("place_among_values", 3, bind_place_among_values, kInternal);
  registry.add("min_by", 2, bind_extreme_by);
  registry.add("max_by", 2, bind_extreme_by);
  const OptionSpecs search = {one_of("side", {"any", "left", "right"}), {"descending", false}};
  registry.add("place_in_sorted", 2, bind_place_in_sorted,
               {.options = search, .properties = kInternal});
  registry.add("search_sorted", 2,
               [](const Call& call) {
                 return rewrite(make_expr("place_in_sorted", {make_argument(1), make_argument(0)},
                                          call.options.given()));
               },
               {.options = search});
  registry.add("is_in_order", 1, bind_is_in_order,
               {.options = common_options::order(), .properties = kInternal});
  registry.add("is_sorted", 1, bind_is_sorted,
               {.options = {{"descending", OptionKind::Flag}, {"nulls_last", OptionKind::Flag}}});
});

}  // namespace
}  // namespace frazil
