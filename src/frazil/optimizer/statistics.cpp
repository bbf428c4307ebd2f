#include "frazil/optimizer/statistics.h"

#include <cmath>

#include "frazil/algorithm/integer_set.h"
#include "frazil/algorithm/key_words.h"
#include "frazil/column/gather.h"
#include "frazil/expr/overflow.h"
#include "frazil/plan/pruning.h"

namespace frazil {
namespace {

constexpr size_t kSampleRows = 2048;
// Reading a file anywhere costs a whole page, so only tables are sampled in several places.
constexpr size_t kSampledMorsels = 4;
constexpr size_t kSpanSampleStep = 16384;
constexpr size_t kSpanSampleRows = 64;
constexpr double kEqualityRate = 0.1;
constexpr double kOtherRate = 0.3;

// Whether reading a few rows costs little.
bool can_sample(const Dataset& dataset) {
  return dataset.morsel_count() > 0 && dataset.morsel_rows(0).has_value();
}

// The share of rows that pass those of the filters that are safe to try.
double sampled_rate(const Scan& scan, const std::vector<BoundPtr>& filters,
                    std::span<const size_t> morsels) {
  const std::vector<ColumnId> ids = columns_of(filters);
  std::vector<size_t> columns;
  columns.reserve(ids.size());
  for (const ColumnId id : ids) {
    columns.push_back(std::ranges::find(scan.columns, id, &Scan::Read::id)->source);
  }
  const bool is_file = !columns.empty() && scan.dataset->bounds(columns[0]).has_value();
  const size_t places = std::min(is_file ? 1 : kSampledMorsels, morsels.size());
  Evaluator evaluator(ids, filters);
  double seen = 1;
  double passed = 0.5;
  for (size_t place = 0; place < places; ++place) {
    const size_t morsel = morsels[(2 * place + 1) * morsels.size() / (2 * places)];
    const auto reader = scan.dataset->open(morsel, columns);
    Batch sample{reader->advance(kSampleRows / places), {}};
    if (sample.rows == 0) continue;
    for (const size_t column : columns) sample.columns.push_back(reader->read(column, nullptr));
    Bitmap all;
    for (const Column& result : evaluator.run(sample).columns) {
      const Column mask = flatten(result);
      all = intersect(all, intersect(mask.bits(), mask.validity(), sample.rows), sample.rows);
    }
    seen += static_cast<double>(sample.rows);
    passed += static_cast<double>(all.count_set(sample.rows));
  }
  return passed / seen;
}

struct Span {
  void add(const Column& column) {
    Vector<uint64_t> scratch;
    const uint64_t* words = key_words(column, 0, scratch);
    for (size_t row = 0; row < column.size(); ++row) {
      if (!column.is_valid(row)) continue;
      low = std::min(low, static_cast<double>(static_cast<int64_t>(words[row])));
      high = std::max(high, static_cast<double>(static_cast<int64_t>(words[row])));
    }
  }
  double size() const { return high >= low ? high - low + 1 : INFINITY; }

  double low = INFINITY;
  double high = -INFINITY;
};

double span_of(const Dataset& dataset, size_t column) {
  Span span;
  const DataType& type = dataset.schema()[column].type;
  // A Categorical's codes differ between processes, which must all make the same plan.
  if (!IntegerSet::supports(type) || type.id() == TypeId::Categorical) return span.size();
  if (const auto bounds = dataset.bounds(column)) {
    span.add(bounds->lower);
    span.add(bounds->upper);
  } else if (can_sample(dataset)) {
    // The first and the last morsel, and both ends of each window, since keys are often sorted.
    for (const size_t morsel : {size_t{0}, dataset.morsel_count() - 1}) {
      const auto reader = dataset.open(morsel, {&column, 1});
      while (const size_t rows = reader->advance(kSpanSampleStep)) {
        const Column window = reader->read(column, nullptr);
        const size_t count = std::min(rows, kSpanSampleRows);
        span.add(window.slice(0, count));
        span.add(window.slice(rows - count, count));
      }
    }
  }
  return span.size();
}

double unfiltered_rows(const Scan& scan) {
  return scan.shared != nullptr ? scan.shared->root->estimated_rows
                                : static_cast<double>(scan.dataset->estimated_rows());
}

}  // namespace

double Statistics::pass_rate(const Bound& predicate) {
  return predicate.is_equality() ? kEqualityRate : kOtherRate;
}

double Statistics::sample_rows(const Scan& scan) {
  double rows = std::min(unfiltered_rows(scan), static_cast<double>(scan.max_rows));
  std::vector<BoundPtr> tried;
  for (const BoundPtr& filter : scan.filters) {
    const BoundPtr safe = letting_overflow_pass(filter);
    if (scan.dataset && can_sample(*scan.dataset) && safe && !safe->has_callback) {
      tried.push_back(safe);
    } else {
      rows *= pass_rate(*filter);
    }
  }
  if (!tried.empty()) {
    const std::vector<size_t> morsels = surviving_morsels(scan, *scan.dataset);
    rows *= sampled_rate(scan, tried, morsels) * static_cast<double>(morsels.size()) /
            static_cast<double>(scan.dataset->morsel_count());
  }
  return std::max(1.0, rows);
}

const Statistics::Domain& Statistics::domain(ColumnId id) {
  if (const auto known = domains_.find(id); known != domains_.end()) return known->second;
  ColumnId source = id;
  Node* node = origins_.definer(source);
  while (node->as<Compute>() != nullptr) {
    const Bound& value = *std::ranges::find(*node->definitions(), source, &Definition::id)->value;
    if (!value.is_call(FunctionId::Cast) || !value.arguments[0]->is_column()) break;
    source = value.arguments[0]->column;
    node = origins_.definer(source);
  }
  Domain found{node, node->estimated_rows, INFINITY};
  if (const auto* scan = node->as<Scan>(); scan != nullptr && scan->dataset) {
    found.rows = unfiltered_rows(*scan);
    found.span =
        span_of(*scan->dataset, std::ranges::find(scan->columns, source, &Scan::Read::id)->source);
  }
  return domains_.emplace(id, found).first->second;
}

double Statistics::source_rows_if_one(std::span<const ColumnId> keys) {
  const Domain& first = domain(keys[0]);
  const auto is_beside = [&](ColumnId key) { return domain(key).source == first.source; };
  return std::ranges::all_of(keys, is_beside) ? std::max(1.0, first.rows) : 0;
}

// Takes one side's keys to refer to the other's: the smaller domain is the one referred to.
double Statistics::match_rate(std::span<const ColumnId> left_keys,
                              std::span<const ColumnId> right_keys) {
  double combinations = 1;
  for (size_t i = 0; i < left_keys.size(); ++i) {
    const Domain* small = &domain(left_keys[i]);
    const Domain* large = &domain(right_keys[i]);
    if (small->distinct() > large->distinct()) std::swap(small, large);
    const bool covers_part = std::isfinite(large->span) && large->span > small->span;
    combinations *= std::min(large->distinct(),
                             small->distinct() * (covers_part ? large->span / small->span : 1));
  }
  if (left_keys.size() > 1) {
    const double rows = std::min(source_rows_if_one(left_keys), source_rows_if_one(right_keys));
    if (rows > 0) combinations = std::min(combinations, rows);
  }
  return 1 / combinations;
}

double Statistics::estimate_join(const Node& node) {
  const Join& join = *node.as<Join>();
  const double left = node.inputs[0]->estimated_rows;
  const double right = node.inputs[1]->estimated_rows;
  const double matches_of_one = right * match_rate(join.left_keys, join.right_keys);
  if (join.kind == JoinKind::Mark || join.kind == JoinKind::Single) return left;
  if (join.kind == JoinKind::Semi) return left * std::min(1.0, matches_of_one);
  if (join.kind == JoinKind::Anti) return left * std::max(kOtherRate, 1 - matches_of_one);
  return std::max({left * matches_of_one, join.keeps_unmatched_left() ? left : 0,
                   join.keeps_unmatched_right() ? right : 0});
}

double Statistics::estimate(const Node& node) {
  double rows = node.inputs[0]->estimated_rows;
  if (const auto* filter = node.as<Filter>()) {
    for (const BoundPtr& predicate : filter->predicates) rows *= pass_rate(*predicate);
  } else if (const auto* slice = node.as<Slice>()) {
    rows = std::min(rows, static_cast<double>(slice->length));
  } else if (const auto* sort = node.as<Sort>()) {
    rows = std::min(rows, static_cast<double>(sort->limit));
  } else if (const auto* aggregate = node.as<Aggregate>()) {
    double groups = 1;
    for (const ColumnId key : aggregate->keys) groups *= domain(key).distinct();
    rows = std::min(rows, groups);
  } else if (node.as<Join>() != nullptr) {
    rows = estimate_join(node);
  } else if (node.as<Union>() != nullptr) {
    for (const Node* input : std::span(node.inputs).subspan(1)) rows += input->estimated_rows;
  }
  return std::clamp(rows, 1.0, 1e30);
}

}  // namespace frazil
