// Declarations of options that several functions or steps share. A function of the `list` namespace
// that applies another to each list takes its options from here, so both have the same defaults.
#pragma once

#include <string_view>

#include "frazil/syntax/declared_options.h"

namespace frazil::common_options {

// `descending` and `nulls_last`: two flags, or for several keys one flag or one for each key.
OptionSpecs order();
OptionSpecs order_by_keys();

OptionSpec ddof();
OptionSpec null_on_oob();
OptionSpec seed();
// The choices are in the order of ClosedEnds::Side, RankMethod, Interpolation and TimeUnit.
OptionSpec closed(std::string_view default_side);
OptionSpec rank_method();
OptionSpec interpolation();
OptionSpec time_unit(Option default_unit);
// See function/overflow.h.
OptionSpec overflow();

// All options of the function that each is named after.
OptionSpecs any_or_all();
OptionSpecs cast_like();
OptionSpecs diff();
OptionSpecs explode();
OptionSpecs item();
OptionSpecs sample();
OptionSpecs str_join();
OptionSpecs unique();

// For a window of a fixed number of rows, and for one that spans part of an index. See WindowPlan.
OptionSpecs fixed_window();
OptionSpecs window_by_index(int64_t default_min_samples);
// For the windows of `group_by_dynamic`.
OptionSpecs window_grid();

}  // namespace frazil::common_options
