// Sorting values into bins: cut, qcut, bin_intervals, bin_quantiles, bin_ranks.
#include <charconv>
#include <cmath>
#include <numeric>
#include <ranges>

#include "frazil/column/builder.h"
#include "frazil/column/categories.h"
#include "frazil/function/cast.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/order/searching.h"
#include "frazil/function/overflow.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

constexpr int64_t kMostBins = 1'000'000;
// Up to here, comparing whole columns with each threshold beats a search for each row.
constexpr size_t kMostComparisons = 32;

Column strings_as(const std::vector<std::string>& labels, const DataType& type) {
  ColumnBuilder strings(String);
  for (const std::string& label : labels) strings.append_string(label);
  return flatten(cast_column(strings.finish(), type));
}

Column floats(const std::vector<double>& values) {
  return Column::of_values(Float64, Buffer::copy_of(values.data(), values.size() * sizeof(double)));
}

// A number as the nearest float and what that leaves out, which orders any integer among floats.
struct ExactNumber {
  double nearest;
  int128_t rest = 0;

  auto operator<=>(const ExactNumber&) const = default;
};

// Only integers that floats may round keep their type.
DataType type_to_cut(const DataType& type) { return may_round(type, Float64) ? type : Float64; }

// For a flat column of a type_to_cut().
ExactNumber number_at(const Column& numbers, size_t row) {
  if (numbers.type() == Float64) return {numbers.values<double>()[row]};
  return dispatch_integer(numbers.type().storage(), [&]<typename T>(T) {
    const T value = numbers.values<T>()[row];
    const auto nearest = static_cast<double>(value);
    // The difference is small, so it may be taken modulo 2^128.
    const uint128_t size = nearest < 0x1p128 ? static_cast<uint128_t>(std::abs(nearest)) : 0;
    const uint128_t rest = static_cast<uint128_t>(value) - (nearest < 0 ? -size : size);
    return ExactNumber{nearest, static_cast<int128_t>(rest)};
  });
}

// Where there are labels, equal breaks stay, so that each label keeps its bin.
std::vector<ExactNumber> sorted_breaks(const Column& elements, const Options& options) {
  std::vector<ExactNumber> breaks;
  for (size_t i = 0; i < elements.size(); ++i) {
    if (!elements.is_valid(i)) continue;
    breaks.push_back(number_at(elements, i));
    if (std::isnan(breaks.back().nearest)) fail<ComputeError>("a break between bins cannot be NaN");
  }
  std::ranges::sort(breaks);
  if (std::ranges::adjacent_find(breaks) != breaks.end() &&
      !options.get<bool>("allow_duplicates")) {
    fail<DuplicateError>("the breaks or quantiles are not unique");
  }
  if (!options.has("labels")) breaks.erase(std::unique(breaks.begin(), breaks.end()), breaks.end());
  return breaks;
}

std::string without_exponent(const ExactNumber& number) {
  if (number.rest != 0) {
    const double size = std::abs(number.nearest);
    const uint128_t whole = size < 0x1p128 ? static_cast<uint128_t>(size) : 0;
    return number.nearest < 0 ? fmt::format("-{}", whole - number.rest)
                              : fmt::format("{}", whole + number.rest);
  }
  std::array<char, 400> text;
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number.nearest, std::chars_format::fixed).ptr};
}

std::vector<std::string> bin_labels(const std::vector<ExactNumber>& breaks,
                                    const Options& options) {
  std::vector<std::string> labels = options.list<std::string>("labels");
  if (options.has("labels")) {
    if (labels.size() == breaks.size() + 1) return labels;
    fail<ShapeError>("expected {} labels, one more than the breaks, got {}", breaks.size() + 1,
                     labels.size());
  }
  const std::string_view brackets = options.get<bool>("left_closed") ? "[)" : "(]";
  for (size_t i = 0; i <= breaks.size(); ++i) {
    labels.push_back(
        fmt::format("{}{}, {}{}", brackets[0], i == 0 ? "-inf" : without_exponent(breaks[i - 1]),
                    i == breaks.size() ? "inf" : without_exponent(breaks[i]), brackets[1]));
  }
  return labels;
}

// A null or a NaN is in no bin.
Vector<uint32_t> bins_by_floats(const Column& numbers, std::span<const double> edges,
                                bool left_closed) {
  const Column values = flatten(cast_column(numbers, Float64));
  Vector<uint32_t> bins(values.size(), RowPicker::kNullRow);
  for (size_t row = 0; row < bins.size(); ++row) {
    const double value = values.values<double>()[row];
    if (!values.is_valid(row) || std::isnan(value)) continue;
    bins[row] = count_before(
        edges, [&](double edge) { return left_closed ? edge <= value : edge < value; });
  }
  return bins;
}

Vector<uint32_t> exact_bins(const Column& numbers, std::span<const ExactNumber> breaks,
                            bool left_closed) {
  Vector<uint32_t> bins(numbers.size(), RowPicker::kNullRow);
  for (size_t row = 0; row < bins.size(); ++row) {
    const ExactNumber value = number_at(numbers, row);
    if (!numbers.is_valid(row) || std::isnan(value.nearest)) continue;
    const auto is_passed = [&](const ExactNumber& edge) {
      return left_closed ? edge <= value : edge < value;
    };
    bins[row] = std::ranges::partition_point(breaks, is_passed) - breaks.begin();
  }
  return bins;
}

// The second argument is a list of breaks.
Binding bind_cut(const Call& call) {
  if (!call.type().is_numeric() && !call.type().is_null() && call.type() != Boolean) call.refuse();
  const DataType breaks_type =
      List(is_list_like(call.type(1)) ? type_to_cut(call.type(1).inner()) : Float64);
  DataType label = Categorical();
  if (const auto& known = call.arguments[1].literal) {
    const Column breaks = cast_column(known->column(), breaks_type).elements_at(0);
    const std::vector<ExactNumber> sorted = sorted_breaks(breaks, call.options.with_defaults());
    if (std::ranges::any_of(sorted, [](const auto& edge) { return std::isinf(edge.nearest); })) {
      fail<ComputeError>("don't include -inf or inf in breaks: the outer bins reach them");
    }
    label = Enum(bin_labels(sorted, call.options.with_defaults()));
  }
  const DataType type = call.options.get<bool>("include_breaks")
                            ? Struct({{"breakpoint", Float64}, {"category", label}})
                            : label;
  const auto prepare = [=, options = call.options.with_defaults()](Columns lists) -> Elementwise {
    if (lists[0].elements_at(0).null_count() > 0) {
      return [type](Columns columns) { return Column::nulls(type, columns[0].size()); };
    }
    const std::vector<ExactNumber> breaks = sorted_breaks(lists[0].elements_at(0), options);
    const Column labels = strings_as(bin_labels(breaks, options), label);
    if (type != label) cast_exactly(lists[0].elements_at(0), Float64, "breakpoint");
    std::vector<double> edges(breaks.size() + 1, HUGE_VAL);
    std::ranges::transform(breaks, edges.begin(), &ExactNumber::nearest);
    // Rounding carries no integer across a break below 2^53.
    const bool has_large_break = std::ranges::any_of(
        breaks, [](const ExactNumber& edge) { return std::abs(edge.nearest) >= 0x1p53; });
    return [=, left_closed = options.get<bool>("left_closed")](Columns columns) {
      Vector<uint32_t> bins =
          has_large_break
              ? exact_bins(columns[0], breaks, left_closed)
              : bins_by_floats(columns[0], std::span(edges).first(breaks.size()), left_closed);
      if (type == label) return gather_or_null(labels, std::move(bins));
      const Column table =
          Column::of_structs(type, edges.size(), {floats(edges), labels.slice(0, edges.size())});
      const Column found = gather_or_null(table, std::move(bins));
      return Column::of_structs(type, found.size(), {found.fields()[0], found.fields()[1]});
    };
  };
  return {type,
          with_prepared_lists(type, 1, prepare),
          {type_to_cut(call.type()), breaks_type},
          !call.arguments[1].literal ||
              (type != label && would_round(call.arguments[1].literal->column(), List(Float64)))};
}

// The option `name` is a count of equal shares, or a list of the fractions between bins.
std::vector<double> fractions_of(const Options& options, const char* name) {
  if (std::holds_alternative<Option::List>(options.find(name)->value()))
    return options.list<double>(name);
  const auto count = options.get<int64_t>(name);
  if (count < 1 || count > kMostBins) {
    fail<ArgumentError>("`{}` must be from 1 to {} bins, not {}", name, kMostBins, count);
  }
  std::vector<double> fractions;
  for (int64_t i = 1; i < count; ++i)
    fractions.push_back(static_cast<double>(i) / static_cast<double>(count));
  return fractions;
}

ExprPtr list_literal(const Column& elements) {
  ColumnBuilder list(List(elements.type()));
  list.elements().append_column(elements);
  list.close_nested();
  return make_literal(Scalar::at(list.finish(), 0));
}

Binding bind_qcut(const Call& call) {
  if (!call.options.has("quantiles")) call.refuse();
  const ExprPtr fractions = list_literal(floats(fractions_of(call.options.given(), "quantiles")));
  const ExprPtr values = make_cast(make_argument(0), Float64);
  const ExprPtr breaks = make_expr("quantile", {make_expr("drop_nans", {values}), fractions},
                                   {{"interpolation", "linear"}});
  // An integer that is a quantile itself must be rounded as that is.
  const ExprPtr measure = call.type().is_integer() ? values : make_argument(0);
  return rewrite(make_expr("cut", {measure, breaks}, options_for("cut", call)));
}

// How many of a list of ascending thresholds each value passes; null if any of them is.
Binding bind_count_passed(const Call& call) {
  const auto type =
      is_list_like(call.type(1)) ? supertype(call.type(), call.type(1).inner()) : std::nullopt;
  if (!type) call.refuse();
  const auto prepare = [strictly = call.options.get<bool>("strictly")](Columns lists) {
    const Column keys = order_keys(lists[0].elements_at(0));
    return Elementwise([=, is_unknown = keys.null_count() > 0](Columns columns) {
      if (is_unknown) return Column::nulls(UInt32, columns[0].size());
      const Column values = order_keys(flatten(columns[0]));
      const auto places = std::views::iota(size_t{0}, keys.size());
      Vector<uint32_t> counts(values.size(), 0);
      for (size_t row = 0; row < counts.size(); ++row) {
        if (!values.is_valid(row)) continue;
        const auto is_passed = [&, value = values.string_at(row)](size_t i) {
          return strictly ? keys.string_at(i) < value : keys.string_at(i) <= value;
        };
        counts[row] = std::ranges::partition_point(places, is_passed) - places.begin();
      }
      return Column::of_values(UInt32, counts.release(), values.validity());
    });
  };
  return {UInt32, with_prepared_lists(UInt32, 1, prepare), {*type, List(*type)}};
}

// Ascending values, as one list.
struct Thresholds {
  ExprPtr list;
  size_t count;
};

// `threshold` makes one of each of the `given` values. Many are worked out as a column, since an
// expression for each would take seconds to plan.
Thresholds thresholds_from(const Column& given, const DataType& type,
                           const std::function<ExprPtr(const ExprPtr&)>& threshold) {
  if (given.size() == 0) return {make_literal(Scalar::null(List(type))), 0};
  if (given.size() > kMostComparisons) {
    return {make_expr("implode", {threshold(make_expr("explode", {list_literal(given)}))}),
            given.size()};
  }
  std::vector<ExprPtr> each;
  for (size_t i = 0; i < given.size(); ++i)
    each.push_back(threshold(make_literal(Scalar::at(given, i))));
  return {make_expr("list", each), each.size()};
}

ExprPtr count_passed(const ExprPtr& measure, const Thresholds& thresholds, bool strictly) {
  if (thresholds.count > kMostComparisons) {
    return make_expr("count_passed", {measure, thresholds.list}, {{"strictly", strictly}});
  }
  ExprPtr count = make_expr(
      "when", {make_expr("is_null", {measure}), make_literal(Scalar()), make_literal(0U)});
  for (int64_t i = 0; std::cmp_less(i, thresholds.count); ++i) {
    const ExprPtr threshold =
        make_expr("list.get", {thresholds.list, make_literal(i)}, {{"null_on_oob", true}});
    const ExprPtr passes = make_expr(strictly ? "gt" : "ge", {measure, threshold});
    count = make_expr("add", {count, make_cast(passes, UInt32)}, unchecked());
  }
  return count;
}

// A row's bin is the number of `thresholds` that its `measure` passes. `edges` are what is shown.
Binding numbered_bins(const Call& call, const ExprPtr& measure, const Thresholds& thresholds,
                      const ExprPtr& edges) {
  const ExprPtr bin =
      count_passed(measure, thresholds, call.options.get_if_declared<bool>("right_closed"));
  ExprPtr shown = bin;
  if (call.options.has("labels")) {
    const auto labels = call.options.list<std::string>("labels");
    if (labels.size() != thresholds.count + 1) {
      fail<ShapeError>("{} bins cannot have {} labels", thresholds.count + 1, labels.size());
    }
    const DataType type = Enum(labels);
    shown = make_expr("cat.to", {make_cast(bin, DataType(type.categories()->physical()))},
                      {{"dtype", type}});
  }
  if (!call.options.get<bool>("include_intervals")) return rewrite(shown);
  const auto edge = [&](const ExprPtr& place) {
    return make_expr("list.get", {edges, place}, {{"null_on_oob", true}});
  };
  const ExprPtr before = make_expr("sub", {make_cast(bin, Int64), make_literal(1)});
  const ExprPtr left = make_expr("keep_where", {before, make_expr("gt", {bin, make_literal(0U)})});
  return rewrite(make_expr("struct", {shown, edge(left), edge(bin)},
                           {{"names", std::vector<std::string>{"bin", "left", "right"}}}));
}

Binding bind_bin_intervals(const Call& call) {
  const auto& given = call.arguments[1].literal;
  if (call.type().is_nested() || !given) call.refuse();
  const ExprPtr values = make_argument(0);
  if (is_list_like(given->type())) {
    Column elements = given->column().elements_at(0);
    // A breakpoint that lies between two values of the column's type must stay there.
    if (!would_round(elements, call.type())) elements = cast_column(elements, call.type());
    const Column keys = order_keys(elements);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!keys.is_valid(i) || (i > 0 && keys.string_at(i) <= keys.string_at(i - 1))) {
        fail<ComputeError>("the breakpoints must be strictly ascending");
      }
    }
    const Thresholds thresholds = {list_literal(elements), elements.size()};
    return numbered_bins(call, values, thresholds, thresholds.list);
  }
  if (!call.type().is_numeric()) call.refuse();
  const ExprPtr low = make_cast(make_expr("min", {values}), Float64);
  const ExprPtr span = make_expr("sub", {make_cast(make_expr("max", {values}), Float64), low});
  const Column shares = floats(fractions_of({{"intervals", given->as_int()}}, "intervals"));
  const Thresholds thresholds = thresholds_from(shares, call.type(), [&](const ExprPtr& share) {
    ExprPtr edge = make_expr("add", {low, make_expr("mul", {span, share})});
    if (call.type().is_integer())
      edge =
          make_expr(call.options.get_if_declared<bool>("right_closed") ? "floor" : "ceil", {edge});
    return make_cast(edge, call.type());
  });
  return numbered_bins(call, values, thresholds, thresholds.list);
}

Binding bind_bin_by_order(const Call& call) {
  const bool by_rank = call.name == "bin_ranks";
  const char* option = by_rank ? "ranks" : "quantiles";
  if (!call.options.has(option) || (by_rank ? call.type().is_nested() : !call.type().is_numeric()))
    call.refuse();
  const std::vector<double> fractions = fractions_of(call.options.given(), option);
  if (!std::ranges::is_sorted(fractions) ||
      (!fractions.empty() && (fractions[0] < 0 || fractions.back() > 1))) {
    fail<ComputeError>("`{}` must ascend from 0 to 1", option);
  }
  const bool is_count = !std::holds_alternative<Option::List>(call.options.find(option)->value());
  const auto apply = [](const char* name, ExprPtr left, const Scalar& right) {
    return make_expr(name, {std::move(left), make_literal(right)});
  };
  const ExprPtr sorted = make_expr("sort", {make_expr("drop_nulls", {make_argument(0)})});
  const ExprPtr count = make_cast(make_expr("count", {make_argument(0)}), Int64);
  const ExprPtr whole = by_rank ? count : apply("sub", count, 1);
  const auto bins = static_cast<int64_t>(fractions.size()) + 1;
  Vector<int64_t> numbers(fractions.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  const auto place_of_fraction = [&](const ExprPtr& fraction) {
    const ExprPtr exact = make_expr("mul", {whole, fraction});
    return make_cast(by_rank ? make_expr("round", {exact}, {{"mode", "half_away_from_zero"}})
                             : make_expr("floor", {exact}),
                     Int64);
  };
  const auto place_of_number = [&](const ExprPtr& number) {
    if (!by_rank) return apply("floordiv", make_expr("mul", {whole, number}), bins);
    return make_expr("add", {make_expr("mul", {apply("floordiv", count, bins), number}),
                             make_expr("min_horizontal", {apply("mod", count, bins), number})});
  };
  const Thresholds ranks = is_count ? thresholds_from(Column::of_values(Int64, numbers.release()),
                                                      Int64, place_of_number)
                                    : thresholds_from(floats(fractions), Int64, place_of_fraction);
  const ExprPtr edges =
      make_expr("implode", {make_expr("gather", {sorted, ranks.list}, {{"null_on_oob", true}})});
  if (!by_rank) return numbered_bins(call, make_argument(0), {edges, ranks.count}, edges);
  const ExprPtr rank = make_expr("rank", {make_argument(0)}, {{"method", "ordinal"}});
  // Or the list would be put together anew for each row.
  const ExprPtr once = make_expr("implode", {make_expr("explode", {ranks.list})});
  return numbered_bins(call, apply("sub", rank, 1U), {once, ranks.count}, edges);
}

const FunctionFamily kFamily([](Registry& registry) {
  const OptionSpecs cuts = {{"labels", OptionKind::Texts},
                            {"left_closed", false},
                            {"allow_duplicates", false},
                            {"include_breaks", false}};
  const OptionSpecs bins = {{"labels", OptionKind::Texts}, {"include_intervals", false}};
  const OptionSpec right_closed = {"right_closed", false};
  // A number of equal parts, or a list of fractions.
  const OptionSpec quantiles = {"quantiles", OptionKind::Numbers};
  registry.add("cut", 2, bind_cut, {.options = cuts});
  registry.add("qcut", 1, bind_qcut, {.options = cuts + OptionSpecs{quantiles}});
  registry.add("count_passed", 2, bind_count_passed,
               {.options = {{"strictly", false}}, .properties = kInternal});
  registry.add("bin_intervals", 2, bind_bin_intervals,
               {.options = bins + OptionSpecs{right_closed}});
  registry.add("bin_quantiles", 1, bind_bin_by_order,
               {.options = bins + OptionSpecs{quantiles, right_closed}});
  registry.add("bin_ranks", 1, bind_bin_by_order,
               {.options = bins + OptionSpecs{{"ranks", OptionKind::Numbers}}});
});

}  // namespace
}  // namespace frazil
