// Joins on the closest key.
#include <cmath>

#include "frazil/base/check.h"
#include "frazil/frontend/frame/join_sides.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/interval.h"

namespace frazil {
namespace {

// `given` is a number or a duration's text. Its sign does not count.
Scalar tolerance_for(const DataType& type, const Option& given) {
  if (!type.is_numeric() && !type.is_temporal())
    fail<InvalidOperationError>("an as-of key of type {} cannot have a tolerance",
                                type.to_string());
  if (const auto* text = std::get_if<std::string>(&given.value())) {
    Interval length = Interval::parse(*text);
    if (length.is_negative()) length = length.times(-1);
    if (!type.is_temporal() || length.steps != 0) {
      fail<InvalidOperationError>("a tolerance of '{}' does not suit a key of type {}", *text,
                                  type.to_string());
    }
    if (length.months != 0)
      fail<ComputeError>(
          "cannot use month offset as the tolerance of an as-of join; use days or weeks");
    const int128_t nanoseconds =
        (int128_t{length.weeks} * 7 + length.days) * kNanosecondsPerDay + length.nanoseconds;
    return static_cast<uint128_t>(nanoseconds / (kNanosecondsPerDay / ticks_per_day(type)));
  }
  const Options number{{"tolerance", given}};
  const double size = std::abs(number.get<double>("tolerance"));
  if (type.is_float()) return size;
  if (const auto* whole = std::get_if<int64_t>(&given.value());
      whole != nullptr && !type.is_decimal()) {
    return static_cast<uint128_t>(*whole < 0 ? -int128_t{*whole} : *whole);
  }
  // A part of a step is dropped, unless only the float's rounding keeps it from being a whole one.
  const double scaled = type.is_decimal() ? size * std::pow(10.0, type.scale()) : size;
  const double steps = std::min(std::round(scaled), scaled * (1 + 0x1p-51));
  return steps < 0x1p127 ? Scalar(static_cast<uint128_t>(steps)) : Scalar();
}

JoinSide side_of(Relation& relation, const DeclaredOptions& options, const char* by,
                 const char* on) {
  JoinSide side{relation};
  side.add_keys(options.list<ExprPtr>(options.has("by") ? "by" : by));
  const size_t groups = side.keys.size();
  side.add_keys(options.list<ExprPtr>(options.has("on") ? "on" : on));
  if (const size_t ordered = side.keys.size() - groups; ordered != 1)
    fail<InvalidOperationError>("an as-of join needs one key on each side, not {}", ordered);
  return side;
}

Relation resolve_join_asof(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  FRAZIL_CHECK(inputs.size() == 2);
  JoinSide left = side_of(inputs[0], options, "by_left", "left_on");
  JoinSide right = side_of(inputs[1], options, "by_right", "right_on");
  for (size_t i = 0; i + 1 < std::min(left.keys.size(), right.keys.size()); ++i) {
    const DataType& a = left.keys[i].value->type;
    const DataType& b = right.keys[i].value->type;
    if (a != b && !a.is_null() && !b.is_null() && !(a.is_integer() && b.is_integer())) {
      fail<ComputeError>("mismatching dtypes in the 'by' keys of an as-of join: {} and {}",
                         a.to_string(), b.to_string());
    }
  }
  define_keys(plan, left, right);
  AsOfJoin join{left.key_ids, right.key_ids,
                static_cast<AsOfJoin::Strategy>(options.choice("strategy")),
                options.get<bool>("allow_exact_matches")};
  const DataType type = plan.field(left.key_ids.back()).type;
  if (type.is_nested())
    fail<InvalidOperationError>("an as-of join is only supported on primitive key types, not {}",
                                type.to_string());
  if (join.strategy == AsOfJoin::Strategy::Nearest &&
      (type.storage() == Storage::View || type.has_categories())) {
    fail<InvalidOperationError>("the as-of strategy \"nearest\" is not supported for {}",
                                type.to_string());
  }
  if (const Option* tolerance = options.find("tolerance"))
    join.tolerance = tolerance_for(type, *tolerance);
  for (JoinSide* side : {&left, &right}) {
    if (!options.get<bool>("check_sortedness")) break;
    extend(
        plan, side->relation,
        CheckOrder{
            {side->key_ids.begin(), side->key_ids.end() - 1}, side->key_ids.back(), "asof_join"});
  }

  Relation result{plan.add(std::move(join), {left.relation.node, right.relation.node}),
                  left.relation.scope};
  const bool coalesces = options.get<bool>("coalesce") && left.is_plain.back() &&
                         right.is_plain.back() && left.keys.back().name == right.keys.back().name;
  add_join_columns(result.scope, right.relation.scope,
                   std::span(right.keys).first(right.keys.size() - (coalesces ? 0 : 1)),
                   options.get<std::string>("suffix"));
  return result;
}

const StepFamily kSteps{{"join_asof",
                         resolve_join_asof,
                         {expressions("on"),
                          expressions("left_on"),
                          expressions("right_on"),
                          expressions("by"),
                          expressions("by_left"),
                          expressions("by_right"),
                          one_of("strategy", {"backward", "forward", "nearest"}),
                          suffix_option(),
                          {"tolerance", OptionKind::NumberOrText},
                          {"coalesce", true},
                          {"allow_exact_matches", true},
                          {"check_sortedness", true}}}};

}  // namespace
}  // namespace frazil
