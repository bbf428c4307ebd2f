#include "frazil/function/common_options.h"

namespace frazil::common_options {

OptionSpecs order() { return {{"descending", false}, {"nulls_last", false}}; }

OptionSpecs order_by_keys() {
  OptionSpecs specs = order();
  for (OptionSpec& spec : specs) spec.kind = OptionKind::Flags;
  return specs;
}

OptionSpec ddof() { return {"ddof", OptionKind::Number, 1}; }
OptionSpec null_on_oob() { return {"null_on_oob", false}; }
OptionSpec seed() { return {"seed", OptionKind::Integer}; }

OptionSpec closed(std::string_view default_side) {
  return one_of("closed", {"both", "left", "right", "none"}, default_side);
}

OptionSpec rank_method() {
  return one_of("method", {"average", "min", "max", "dense", "ordinal", "random"});
}

OptionSpec interpolation() {
  return one_of("interpolation",
                {"nearest", "lower", "higher", "midpoint", "linear", "equiprobable"});
}

OptionSpec time_unit(Option default_unit) {
  return one_of("time_unit", {"ms", "us", "ns"}, std::move(default_unit));
}

OptionSpec overflow() { return one_of("overflow", {"wrap", "null"}, std::nullopt); }

OptionSpecs any_or_all() { return {{"ignore_nulls", true}}; }
OptionSpecs cast_like() { return {{"strict", true}, {"wrap_numerical", false}}; }
OptionSpecs diff() { return {one_of("null_behavior", {"ignore", "drop"})}; }
OptionSpecs explode() { return {{"empty_as_null", false}, {"keep_nulls", true}}; }
OptionSpecs item() { return {{"allow_empty", false}}; }
OptionSpecs str_join() { return {{"ignore_nulls", true}}; }
OptionSpecs unique() { return {{"maintain_order", false}}; }

// `draw` differs between calls that have no seed, so that they are not merged as equal expressions.
OptionSpecs sample() {
  return {{"by_fraction", false},
          {"with_replacement", false},
          {"shuffle", true},
          seed(),
          {"draw", OptionKind::Integer}};
}

// `min_samples` is by default the window's size.
OptionSpecs fixed_window() {
  return {required("window_size", OptionKind::Integer),
          {"weights", OptionKind::Numbers},
          {"min_samples", OptionKind::Integer},
          {"center", false}};
}

// With `refuses_nulls`, a null in the index is an error.
OptionSpecs window_by_index(int64_t default_min_samples) {
  return {required("window_size", OptionKind::Text),
          {"offset", OptionKind::Text},
          closed("right"),
          {"min_samples", default_min_samples},
          {"refuses_nulls", false}};
}

// `period` is by default `every`.
OptionSpecs window_grid() {
  return {required("every", OptionKind::Text),
          {"period", OptionKind::Text},
          {"offset", OptionKind::Text},
          closed("left"),
          one_of("start_by", {"window", "datapoint", "monday", "tuesday", "wednesday", "thursday",
                              "friday", "saturday", "sunday"})};
}

}  // namespace frazil::common_options
