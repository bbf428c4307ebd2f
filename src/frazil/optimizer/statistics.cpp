#include "frazil/optimizer/statistics.h"

#include <map>

#include "frazil/base/hash.h"
#include "frazil/expr/overflow.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/predicates.h"

namespace frazil {
namespace {

// For predicates about which nothing better is known.
constexpr double kEqualityRate = 0.1;
constexpr double kOtherRate = 0.3;
// A table's filters are run on all its rows if it has at most this many, and is at most this share
// of all that the plan reads. The query waits for this, up to 35 ns a row for a test of text.
constexpr size_t kMaxTestedRows = 100'000;
constexpr size_t kTestedShare = 8;
// Sketching is for each column, on one thread, so it takes only tables of this share of that size.
constexpr size_t kSketchedShare = 4;
// Integers that are spread this thinly say nothing, by their range, of how many are distinct.
constexpr double kSparseRange = 16;
// How far a column is followed through computations, unions and shared plans.
constexpr int kMaxDepth = 32;
constexpr int kMaxPredicateDepth = 8;
constexpr double kLeastOverlap = 0.01;

double unfiltered_rows(const Scan& scan) {
  return scan.shared != nullptr ? scan.shared->root->estimated_rows
                                : static_cast<double>(scan.dataset->estimated_rows());
}

// The column, if the value is one or a cast of one.
const Bound* bare_column(const Bound& value) {
  const Bound& inner = value.is_call(FunctionId::Cast) ? *value.arguments[0] : value;
  return inner.is_column() ? &inner : nullptr;
}

// The elements in the one list of an `int_ranges`, if its arguments are literals.
std::optional<double> range_length(const Bound& lists) {
  if (lists.kind != Bound::Kind::Call || lists.name != "int_ranges" ||
      lists.length != ResultLength::One)
    return std::nullopt;
  std::vector<double> numbers;
  for (const BoundPtr& argument : lists.arguments) {
    const Bound* number = argument.get();
    while (number->is_call(FunctionId::Cast) ||
           (number->kind == Bound::Kind::Call && number->name == "range_bound"))
      number = number->arguments[0].get();
    if (!number->is_literal() || !number->type.is_integer() || !number->values.is_valid(0))
      return std::nullopt;
    numbers.push_back(Scalar::at(number->values, 0).as_double());
  }
  if (numbers[2] == 0) return std::nullopt;
  return std::max(0.0, std::ceil((numbers[1] - numbers[0]) / numbers[2]));
}

}  // namespace

std::optional<double> generated_rows(const Node& node) {
  std::optional<double> rows;
  if (const auto* select = node.as<WholeColumns>()) {
    for_each_node(values_of(select->definitions), [&](const BoundPtr& part) {
      if (!rows && part->is_call(FunctionId::Explode)) rows = range_length(*part->arguments[0]);
      return part->as<Elementwise>() != nullptr;
    });
  }
  return rows;
}

Statistics::Statistics(const Node& root, std::span<Node* const> scans,
                       const std::deque<Statistics>& shared, size_t rows_in_plan)
    : shared_(shared), affordable_rows_(std::min(kMaxTestedRows, rows_in_plan / kTestedShare)) {
  for (const Node* node : nodes_of(root))
    node->for_each_defined([&](ColumnId id) { definers_[id] = node; });
  estimate_scans(scans);
}

void Statistics::estimate_scans(std::span<Node* const> scans) {
  // A query often reads one table several times with the same filters.
  std::map<std::pair<const Dataset*, size_t>, std::shared_ptr<FilteredScan>> known;
  std::vector<const Node*> to_try;
  for (const Node* node : scans) {
    const Scan& scan = *node->as<Scan>();
    const std::vector<BoundPtr> filters = sampled_filters(scan);
    if (filters.empty()) continue;
    size_t hash = 0;
    for (const BoundPtr& filter : filters) hash = hash_combine(hash, filter->hash);
    for (const Scan::Read& read : scan.columns) hash = hash_combine(hash, read.source);
    auto& result = known[{scan.dataset.get(), hash}];
    if (!result) {
      result = std::make_shared<FilteredScan>();
      to_try.push_back(node);
    }
    tried_[node] = result;
  }
  parallel_for(to_try.size(), [&](size_t i) {
    *tried_.at(to_try[i]) = try_filters(*to_try[i], affordable_rows_);
  });
  for (Node* node : scans) {
    const Scan& scan = *node->as<Scan>();
    const bool is_tried = tried_.contains(node);
    double rows = is_tried ? tried_.at(node)->rows : unfiltered_rows(scan);
    node->estimated_rows = rows = std::min(rows, static_cast<double>(scan.max_rows));
    for (const BoundPtr& filter : scan.filters) {
      if (!is_tried || filter->has_callback || !can_only_overflow(filter))
        rows *= pass_rate(*filter);
    }
    node->estimated_rows = std::max(1.0, rows);
  }
}

const Statistics::Domain& Statistics::domain(ColumnId id, int depth) const {
  if (const auto known = domains_.find(id); known != domains_.end()) return known->second;
  const Node& node = *definers_.at(id);
  Domain found{node.estimated_rows};
  if (depth < kMaxDepth && node.as<Scan>() != nullptr) {
    found = scanned_domain(node, id, depth + 1);
  } else if (depth < kMaxDepth && node.as<Compute>() != nullptr) {
    found = computed_domain(node.as<Compute>()->value_of(id), depth + 1);
  } else if (depth < kMaxDepth && node.as<Union>() != nullptr) {
    found = united_domain(*node.as<Union>(), id, depth + 1);
  }
  found.distinct = std::clamp(found.distinct, 1.0, 1e30);
  return domains_.emplace(id, found).first->second;
}

Statistics::Domain Statistics::scanned_domain(const Node& node, ColumnId id, int depth) const {
  const Scan& scan = *node.as<Scan>();
  const size_t column = scan.source_of(id);
  if (scan.shared != nullptr)
    return shared_[scan.shared->number].domain(static_cast<ColumnId>(column), depth);
  const double rows = unfiltered_rows(scan);
  Domain found{0, range_of(*scan.dataset, column)};
  if (found.range.is_known() && found.range.size() <= kSparseRange * rows) {
    found.distinct = std::min(rows, found.range.size());
  } else {
    const DistinctValues values =
        estimate_distinct(*scan.dataset, column, affordable_rows_ / kSketchedShare);
    found = {values.count, found.range, values.sketch};
  }
  const auto tried = tried_.find(&node);
  if (tried == tried_.end() || !found.range.is_known()) return found;
  const auto narrower = tried->second->ranges.find(column);
  if (narrower == tried->second->ranges.end() || !narrower->second.is_known()) return found;
  return {found.distinct * std::min(1.0, narrower->second.size() / found.range.size()),
          narrower->second};
}

Statistics::Domain Statistics::computed_domain(const BoundPtr& value, int depth) const {
  if (value->is_column()) return domain(value->column, depth);
  if (const Bound* column = bare_column(*value);
      column != nullptr && column->type.is_integer() && value->type.is_integer())
    return domain(column->column, depth);
  Domain found{1};
  for (const ColumnId id : columns_of(value)) found.distinct *= domain(id, depth).distinct;
  if (value->type == Boolean) found.distinct = std::min(found.distinct, 2.0);
  return found;
}

// Without sketches to merge: integers mostly overlap, as the keys of several fact tables do, while
// labels mostly differ.
Statistics::Domain Statistics::united_domain(const Union& stack, ColumnId id, int depth) const {
  const size_t position = std::ranges::find(stack.ids, id) - stack.ids.begin();
  Domain all{0};
  double unranged = 0;
  auto merged = std::make_shared<DistinctSketch>();
  for (const std::vector<ColumnId>& sources : stack.sources) {
    const Domain& one = domain(sources[position], depth);
    if (!one.sketch) merged = nullptr;
    if (merged) merged->merge(*one.sketch);
    (one.range.is_known() ? all.distinct : unranged) += one.distinct;
    all.range = {std::min(all.range.low, one.range.low), std::max(all.range.high, one.range.high)};
  }
  if (merged) return {static_cast<double>(merged->estimate()), all.range, merged};
  if (all.range.is_known()) all.distinct = std::min(all.distinct, all.range.size());
  all.distinct += unranged;
  return all;
}

const Node* Statistics::source_of(ColumnId id) const {
  const Node* node = definers_.at(id);
  for (int depth = 0; depth < kMaxDepth && node->as<Compute>() != nullptr; ++depth) {
    const std::vector<ColumnId> read = columns_of(node->as<Compute>()->value_of(id));
    if (read.size() != 1) break;
    node = definers_.at(id = read[0]);
  }
  return node;
}

double Statistics::source_rows(ColumnId id) const {
  const Node& source = *source_of(id);
  return std::max(1.0, source.as<Scan>() != nullptr ? unfiltered_rows(*source.as<Scan>())
                                                    : source.estimated_rows);
}

double Statistics::comparison_rate(const Bound& predicate) const {
  const bool is_mirrored = predicate.arguments[0]->is_literal();
  const Bound* column = bare_column(*predicate.arguments[is_mirrored ? 1 : 0]);
  const Bound& other = *predicate.arguments[is_mirrored ? 0 : 1];
  const Comparator test =
      is_mirrored ? predicate.comparator()->mirrored() : *predicate.comparator();
  const bool is_known = column != nullptr && other.is_literal() && other.values.is_valid(0);
  if (!test.is_ordering()) {
    const double equal = is_known ? 1 / domain(column->column).distinct : kEqualityRate;
    return test.equal ? equal : 1 - std::min(equal, kEqualityRate);
  }
  if (!is_known || !other.type.is_integer() || !domain(column->column).range.is_known())
    return kOtherRate;
  const ValueRange& range = domain(column->column).range;
  const double below = (Scalar::at(other.values, 0).as_double() - range.low + 0.5) / range.size();
  return std::clamp(test.less ? below : 1 - below, 1 / range.size(), 1.0);
}

double Statistics::pass_rate(const Bound& predicate, int depth) const {
  if (predicate.is_literal()) return is_literal_true(predicate) ? 1 : 0;
  if (predicate.comparator()) return comparison_rate(predicate);
  if (predicate.is_call(FunctionId::IsNotNull)) return 1 - kEqualityRate;
  if (predicate.is_call(FunctionId::IsIn) && predicate.arguments[0]->is_column() &&
      predicate.arguments[1]->is_literal() && predicate.arguments[1]->type.id() == TypeId::List) {
    const auto listed = static_cast<double>(predicate.arguments[1]->values.elements_at(0).size());
    return std::min(1.0, listed / domain(predicate.arguments[0]->column).distinct);
  }
  const bool is_both = predicate.is_call(FunctionId::And);
  if (depth == kMaxPredicateDepth || (!is_both && !predicate.is_call(FunctionId::Or)))
    return kOtherRate;
  const double first = pass_rate(*predicate.arguments[0], depth + 1);
  const double second = pass_rate(*predicate.arguments[1], depth + 1);
  return is_both ? first * second : first + second - first * second;
}

double Statistics::match_rate(std::span<const ColumnId> left_keys,
                              std::span<const ColumnId> right_keys) const {
  double rate = 1;
  for (size_t i = 0; i < left_keys.size(); ++i) {
    const Domain& left = domain(left_keys[i]);
    const Domain& right = domain(right_keys[i]);
    if (!left.range.is_known() || !right.range.is_known()) {
      rate /= std::max(left.distinct, right.distinct);
      continue;
    }
    // Where the ranges overlap, both sides draw from the sparser one's values. A range from a
    // sample may be too narrow, so some overlap is always assumed.
    const double overlap = std::max(
        std::min(left.range.high, right.range.high) - std::max(left.range.low, right.range.low) + 1,
        kLeastOverlap * std::min(left.range.size(), right.range.size()));
    rate *= std::min(1.0, overlap / std::min(left.distinct * right.range.size(),
                                             right.distinct * left.range.size()));
  }
  const auto has_one_source = [&](std::span<const ColumnId> keys) {
    return std::ranges::all_of(keys,
                               [&](ColumnId key) { return source_of(key) == source_of(keys[0]); });
  };
  if (left_keys.size() < 2 || !has_one_source(left_keys) || !has_one_source(right_keys))
    return rate;
  // The columns of a compound key are far from independent: it is mostly unique in one of the
  // tables. Nothing tells which, so this goes halfway.
  return std::max(rate, 1 / std::sqrt(source_rows(left_keys[0]) * source_rows(right_keys[0])));
}

double Statistics::estimate_join(const Node& node) const {
  const Join& join = *node.as<Join>();
  const double left = node.inputs[0]->estimated_rows;
  const double right = node.inputs[1]->estimated_rows;
  if (join.kind == JoinKind::Mark || join.kind == JoinKind::Single) return left;
  double matches_of_one = right * match_rate(join.left_keys, join.right_keys);
  if (is_unique_on(node.inputs[1], join.right_keys)) matches_of_one = std::min(1.0, matches_of_one);
  for (const BoundPtr& test : join.condition) matches_of_one *= pass_rate(*test);
  if (join.kind == JoinKind::Semi) return left * std::min(1.0, matches_of_one);
  if (join.kind == JoinKind::Anti) return left * std::max(kOtherRate, 1 - matches_of_one);
  return std::max({left * matches_of_one, join.keeps_unmatched_left() ? left : 0,
                   join.keeps_unmatched_right() ? right : 0});
}

// Keys from one table have no more combinations than that table has rows.
double Statistics::group_count(std::span<const ColumnId> keys, double rows) const {
  std::vector<std::pair<const Node*, double>> combinations;
  for (const ColumnId key : keys) {
    const Node* source = source_of(key);
    auto own = std::ranges::find(combinations, source, &std::pair<const Node*, double>::first);
    if (own == combinations.end()) own = combinations.insert(own, {source, 1});
    if (own->second < source->estimated_rows)
      own->second = std::min(source->estimated_rows, own->second * domain(key).distinct);
  }
  double groups = 1;
  for (const auto& [source, count] : combinations) groups = std::min(1e30, groups * count);
  // The number of those that so many random draws hit.
  return groups * -std::expm1(-rows / groups);
}

double Statistics::estimate(const Node& node) const {
  double rows = generated_rows(node).value_or(node.inputs[0]->estimated_rows);
  if (const auto* filter = node.as<Filter>()) {
    for (const BoundPtr& predicate : filter->predicates) rows *= pass_rate(*predicate);
  } else if (const auto* slice = node.as<Slice>()) {
    rows = std::min(rows, static_cast<double>(slice->length));
  } else if (const auto* sort = node.as<Sort>()) {
    rows = std::min(rows, static_cast<double>(sort->limit));
  } else if (const auto* groups = node.as<Aggregate>()) {
    rows = group_count(groups->keys, rows);
  } else if (node.as<Join>() != nullptr) {
    rows = estimate_join(node);
  } else if (node.as<Union>() != nullptr) {
    for (const Node* input : std::span(node.inputs).subspan(1)) rows += input->estimated_rows;
  }
  return std::clamp(rows, 1.0, 1e30);
}

}  // namespace frazil
