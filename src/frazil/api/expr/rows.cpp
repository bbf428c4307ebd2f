// Expr's methods that pick, rearrange or bin rows.
#include <atomic>

#include "frazil/api/expr_namespaces.h"

namespace frazil {
namespace {

// `draw` keeps two calls without a seed from counting as one.
Options random_options(const SampleOptions& options) {
  static std::atomic<int64_t> draws = 0;
  return {{"with_replacement", options.with_replacement},
          {"shuffle", options.shuffle},
          {"seed", options.seed},
          {"draw", options.seed ? 0 : ++draws}};
}

std::vector<Expr> before_keys(const Expr& count, const std::vector<IntoExpr>& keys) {
  std::vector<Expr> arguments = {count};
  arguments.insert(arguments.end(), keys.begin(), keys.end());
  return arguments;
}

}  // namespace

Expr Expr::slice(const IntoExpr& offset, const Expr& length) const {
  return call("slice", {offset, length});
}
Expr Expr::head(const Expr& n) const { return call("head", {n}); }
Expr Expr::limit(const Expr& n) const { return call("head", {n}); }
Expr Expr::tail(const Expr& n) const { return call("tail", {n}); }
Expr Expr::gather(const IntoExpr& indices, bool null_on_oob) const {
  return call("gather", {indices}, {{"null_on_oob", null_on_oob}});
}
Expr Expr::gather_every(const Expr& n, const Expr& offset) const {
  return call("gather_every", {n, offset});
}
Expr Expr::drop_nans() const { return call("drop_nans"); }
Expr Expr::append(const IntoExpr& other, bool upcast) const {
  return call("append", {other}, {{"upcast", upcast}});
}
Expr Expr::extend_constant(const Expr& value, const IntoExpr& n) const {
  return call("extend_constant", {value, n});
}
Expr Expr::explode(const ExplodeOptions& options) const {
  return call("explode", {},
              {{"empty_as_null", options.empty_as_null}, {"keep_nulls", options.keep_nulls}});
}
Expr Expr::reshape(const std::vector<int64_t>& dimensions) const {
  return call("reshape", {}, {{"dimensions", dimensions}});
}
Expr Expr::sort_by(const std::vector<IntoExpr>& by, const SortByOptions& options) const {
  return call("sort_by", {by.begin(), by.end()},
              {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}
Expr Expr::arg_sort(const OrderOptions& options) const {
  return call("arg_sort", {},
              {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}
Expr Expr::arg_true() const { return call("arg_true"); }
Expr Expr::top_k(const Expr& k) const { return call("top_k", {k}); }
Expr Expr::bottom_k(const Expr& k) const { return call("bottom_k", {k}); }
Expr Expr::search_sorted(const Expr& element, const SearchSortedOptions& options) const {
  return call("search_sorted", {element},
              {{"side", options.side}, {"descending", options.descending}});
}
Expr Expr::rank(const RankOptions& options) const {
  return call(
      "rank", {},
      {{"method", options.method}, {"descending", options.descending}, {"seed", options.seed}});
}
Expr Expr::is_unique() const { return call("is_unique"); }
Expr Expr::is_duplicated() const { return call("is_duplicated"); }
Expr Expr::is_first_distinct() const { return call("is_first_distinct"); }
Expr Expr::is_last_distinct() const { return call("is_last_distinct"); }
Expr Expr::arg_unique() const { return call("arg_unique"); }
Expr Expr::unique_counts() const { return call("unique_counts"); }
Expr Expr::value_counts(const ValueCountsOptions& options) const {
  return call("value_counts", {},
              {{"sort", options.sort}, {"name", options.name}, {"normalize", options.normalize}});
}
Expr Expr::mode() const { return call("mode"); }
Expr Expr::rle() const { return call("rle"); }
Expr Expr::rle_id() const { return call("rle_id"); }

Expr Expr::hist(const Expr& bins, const HistOptions& options) const {
  return call("hist", {bins},
              {{"bin_count", options.bin_count},
               {"include_category", options.include_category},
               {"include_breakpoint", options.include_breakpoint}});
}
Expr Expr::cut(const Expr& breaks, const CutOptions& options) const {
  return call("cut", {breaks},
              {{"labels", options.labels},
               {"left_closed", options.left_closed},
               {"include_breaks", options.include_breaks}});
}
Expr Expr::qcut(const Option& quantiles, const QcutOptions& options) const {
  return call("qcut", {},
              {{"quantiles", quantiles},
               {"labels", options.labels},
               {"left_closed", options.left_closed},
               {"allow_duplicates", options.allow_duplicates},
               {"include_breaks", options.include_breaks}});
}
Expr Expr::bin_intervals(const IntoExpr& intervals,
                         const std::optional<std::vector<std::string>>& labels,
                         const BinOptions& options) const {
  return call("bin_intervals", {intervals},
              {{"labels", labels},
               {"include_intervals", options.include_intervals},
               {"right_closed", options.right_closed}});
}
Expr Expr::bin_quantiles(const Option& quantiles,
                         const std::optional<std::vector<std::string>>& labels,
                         const BinOptions& options) const {
  return call("bin_quantiles", {},
              {{"quantiles", quantiles},
               {"labels", labels},
               {"include_intervals", options.include_intervals},
               {"right_closed", options.right_closed}});
}
Expr Expr::bin_ranks(const Option& ranks, const std::optional<std::vector<std::string>>& labels,
                     bool include_intervals) const {
  return call("bin_ranks", {},
              {{"ranks", ranks}, {"labels", labels}, {"include_intervals", include_intervals}});
}

Expr Expr::drop_nulls() const { return call("drop_nulls"); }
Expr Expr::top_k_by(const std::vector<IntoExpr>& by, const Expr& k,
                    const std::vector<bool>& reverse) const {
  return call("top_k", before_keys(k, by), {{"reverse", reverse}});
}
Expr Expr::bottom_k_by(const std::vector<IntoExpr>& by, const Expr& k,
                       const std::vector<bool>& reverse) const {
  return call("bottom_k", before_keys(k, by), {{"reverse", reverse}});
}
Expr Expr::sample(const Expr& n, const SampleOptions& options) const {
  return call("sample", {n}, random_options(options));
}
Expr Expr::shuffle(std::optional<int64_t> seed) const {
  return call("shuffle", {}, random_options({.seed = seed}));
}
Expr ListExpr::sample(const IntoExpr& n, const SampleOptions& options) const {
  return self().call("list.sample", {n}, random_options(options));
}

}  // namespace frazil
