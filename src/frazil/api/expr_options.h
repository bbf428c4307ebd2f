// The keywords of expressions' methods. A choice without an enum is the string that Python takes.
#pragma once

#include "frazil/base/export.h"
#include "frazil/syntax/options.h"

namespace frazil {

enum class Closed : uint8_t { Both, Left, Right, None };
enum class RoundMode : uint8_t { HalfToEven, HalfAwayFromZero, ToZero };
enum class MappingStrategy : uint8_t { GroupToRows, Join, Explode };

// As an expression's options spell them.
FRAZIL_EXPORT const char* name_of(Closed closed);
FRAZIL_EXPORT Option name_of(std::optional<TimeUnit> unit);

struct CastOptions {
  bool strict = true;
  bool wrap_numerical = false;
};

struct OrderOptions {
  bool descending = false;
  bool nulls_last = false;
};

struct IsCloseOptions {
  double abs_tol = 0.0;
  double rel_tol = 1e-09;
  bool nans_equal = false;
};

struct ReinterpretOptions {
  std::optional<bool> signed_ = std::nullopt;  // NOLINT(readability-identifier-naming)
  std::optional<DataType> dtype = std::nullopt;
};

struct KurtosisOptions {
  bool fisher = true;
  bool bias = true;
};

struct EntropyOptions {
  double base = std::numbers::e;
  bool normalize = true;
};

struct SortednessOptions {
  std::optional<bool> descending = false;
  std::optional<bool> nulls_last = false;
};

struct ExplodeOptions {
  bool empty_as_null = false;
  bool keep_nulls = true;
};

// One flag for all keys, or one for each.
struct KeyFlags {
  // NOLINTBEGIN(*-explicit-constructor)
  KeyFlags(bool flag = false) : flags{flag} {}
  KeyFlags(std::initializer_list<bool> each) : flags(each) {}
  KeyFlags(std::vector<bool> each) : flags(std::move(each)) {}
  // NOLINTEND(*-explicit-constructor)

  std::vector<bool> flags;
};

struct SortByOptions {
  std::vector<bool> descending = {};
  std::vector<bool> nulls_last = {};
};

struct SearchSortedOptions {
  std::string side = "any";
  bool descending = false;
};

struct RankOptions {
  std::string method = "average";
  bool descending = false;
  std::optional<int64_t> seed = std::nullopt;
};

struct ValueCountsOptions {
  bool sort = false;
  std::optional<std::string> name = std::nullopt;
  bool normalize = false;
};

struct EwmMeanOptions {
  std::optional<double> com = std::nullopt;
  std::optional<double> span = std::nullopt;
  std::optional<double> half_life = std::nullopt;
  std::optional<double> alpha = std::nullopt;
  bool adjust = true;
  int64_t min_samples = 1;
  bool ignore_nulls = false;
};

struct EwmSumOptions {
  std::optional<double> com = std::nullopt;
  std::optional<double> span = std::nullopt;
  std::optional<double> half_life = std::nullopt;
  std::optional<double> alpha = std::nullopt;
  int64_t min_samples = 1;
  bool ignore_nulls = false;
};

struct EwmSpreadOptions {
  std::optional<double> com = std::nullopt;
  std::optional<double> span = std::nullopt;
  std::optional<double> half_life = std::nullopt;
  std::optional<double> alpha = std::nullopt;
  bool adjust = true;
  bool bias = false;
  int64_t min_samples = 1;
  bool ignore_nulls = false;
};

struct RollingOptions {
  std::optional<std::vector<double>> weights = std::nullopt;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
};

struct RollingSpreadOptions {
  std::optional<std::vector<double>> weights = std::nullopt;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
  int64_t ddof = 1;
};

struct RollingQuantileOptions {
  std::string interpolation = "nearest";
  int64_t window_size = 2;
  std::optional<std::vector<double>> weights = std::nullopt;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
};

struct RollingSkewOptions {
  bool bias = true;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
};

struct RollingKurtosisOptions {
  bool fisher = true;
  bool bias = true;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
};

struct RollingRankOptions {
  std::string method = "average";
  std::optional<int64_t> seed = std::nullopt;
  std::optional<int64_t> min_samples = std::nullopt;
  bool center = false;
};

struct RollingSumByOptions {
  int64_t min_samples = 0;
  Closed closed = Closed::Right;
};

struct RollingByOptions {
  int64_t min_samples = 1;
  Closed closed = Closed::Right;
};

struct RollingSpreadByOptions {
  int64_t min_samples = 1;
  Closed closed = Closed::Right;
  int64_t ddof = 1;
};

struct RollingQuantileByOptions {
  std::string interpolation = "nearest";
  int64_t min_samples = 1;
  Closed closed = Closed::Right;
};

struct RollingRankByOptions {
  std::string method = "average";
  std::optional<int64_t> seed = std::nullopt;
  int64_t min_samples = 1;
  Closed closed = Closed::Right;
};

struct HistOptions {
  std::optional<int64_t> bin_count = std::nullopt;
  bool include_category = false;
  bool include_breakpoint = false;
};

struct CutOptions {
  std::optional<std::vector<std::string>> labels = std::nullopt;
  bool left_closed = false;
  bool include_breaks = false;
};

struct QcutOptions {
  std::optional<std::vector<std::string>> labels = std::nullopt;
  bool left_closed = false;
  bool allow_duplicates = false;
  bool include_breaks = false;
};

struct BinOptions {
  bool include_intervals = false;
  bool right_closed = false;
};

struct ReplaceOptions {
  bool literal = false;
  int64_t n = 1;
};

struct FindManyOptions {
  bool ascii_case_insensitive = false;
  bool overlapping = false;
  bool leftmost = false;
};

struct SplitOptions {
  bool inclusive = false;
  bool literal = true;
  bool strict = true;
};

struct ToDateOptions {
  bool strict = true;
  bool exact = true;
};

struct ConcatStrOptions {
  std::string separator = "";
  bool ignore_nulls = false;
};

struct CorrOptions {
  std::string method = "pearson";
  bool propagate_nans = false;
};

struct RollingCovOptions {
  std::optional<int64_t> min_samples = std::nullopt;
  int64_t ddof = 1;
};

struct DateRangeOptions {
  std::string interval = "1d";
  Closed closed = Closed::Both;
};

struct DatetimeRangeOptions {
  std::string interval = "1d";
  Closed closed = Closed::Both;
  std::optional<TimeUnit> time_unit = std::nullopt;
  std::optional<std::string> time_zone = std::nullopt;
};

struct TimeRangeOptions {
  std::string interval = "1h";
  Closed closed = Closed::Both;
};

struct LinearSpacesOptions {
  Closed closed = Closed::Both;
  bool as_array = false;
};

struct SampleOptions {
  bool with_replacement = false;
  bool shuffle = true;  // Else the rows keep their order.
  std::optional<int64_t> seed = std::nullopt;
};

struct RollingWindowOptions {
  std::optional<std::string> offset = std::nullopt;
  Closed closed = Closed::Right;
};

struct MapOptions {
  std::optional<DataType> return_dtype = std::nullopt;  // Else found by a trial call.
  bool is_elementwise = false;
  bool returns_scalar = false;
};

}  // namespace frazil
