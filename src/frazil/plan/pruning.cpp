#include "frazil/plan/pruning.h"

#include <cmath>

#include "frazil/algorithm/integer_set.h"
#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/expr/overflow.h"
#include "frazil/function/cast.h"
#include "frazil/plan/predicates.h"

namespace frazil {
namespace {

constexpr int kMaxNesting = 8;
constexpr size_t kMaxListedValues = 64;
// With more, a Bloom filter would almost surely match one falsely.
constexpr size_t kMaxSoughtValues = 256;

// Each test gives a bit for each run that may hold a passing row, or nothing if all may.
class Pruner {
 public:
  Pruner(const Scan& scan, const Schema& schema, const RunFacts& facts)
      : scan_(scan), schema_(schema), facts_(facts), runs_(facts.count) {}

  Bitmap test(const BoundPtr& predicate, int depth = 0) {
    const Bound& call = *predicate;
    if (call.is_literal() && !is_literal_true(call)) return Bitmap::filled(runs_, false);
    if (depth > kMaxNesting || call.kind != Bound::Kind::Call) return {};
    if (call.is_call(FunctionId::And) || call.is_call(FunctionId::Or))
      return test_chain(predicate, depth);
    if (call.is_call(FunctionId::IsNull)) {
      const auto known = bounds_of(*call.arguments[0]);
      return known ? may_hold("gt", known->null_count, uint64_t{0}) : Bitmap();
    }
    if (call.arguments.size() != 2) return {};
    const bool is_mirrored = call.arguments[0]->is_literal();
    const Bound& literal = *call.arguments[is_mirrored ? 0 : 1];
    if (!literal.is_literal() || !literal.values.is_valid(0)) return {};
    const Bound& tested = *call.arguments[is_mirrored ? 1 : 0];
    if (facts_.may_hold && tested.is_column()) {
      const Column sought = sought_values(call, literal.values, is_mirrored);
      if (sought && !facts_.may_hold(position_of(tested.column), sought))
        return Bitmap::filled(runs_, false);
    }
    const auto known = bounds_of(tested);
    if (!known) return {};
    if (call.is_call(FunctionId::IsIn))
      return is_mirrored ? Bitmap() : test_members(*known, literal.values);
    const auto comparator = call.comparator();
    if (!comparator) return {};
    return test_comparison(is_mirrored ? comparator->mirrored() : *comparator, *known,
                           Scalar::at(literal.values, 0));
  }

  Bitmap test(const ReadyFilter& key) {
    const auto& keys = key.keys;
    if (!IntegerSet::supports(schema_[position_of(key.column)].type)) return {};
    // A Bloom filter admits keys beyond its bounds, whose rows would then be kept only in part.
    const auto known =
        keys->is_exact() || !key.keeps_groups_whole ? bounds_of(key.column) : std::nullopt;
    if (!known) return {};
    return Bitmap::from_test(runs_, [&](size_t run) {
      return keys->may_overlap(Scalar::at(known->lower, run), Scalar::at(known->upper, run));
    });
  }

 private:
  // The values of which a row must have one to pass, or a placeholder if `call` is no such test.
  static Column sought_values(const Bound& call, const Column& literal, bool is_mirrored) {
    if (const auto comparator = call.comparator(); comparator && comparator->is_equality())
      return flatten(literal);
    if (!call.is_call(FunctionId::IsIn) || is_mirrored || literal.type().storage() != Storage::List)
      return {};
    const Column members = literal.elements_at(0);
    return members.size() > kMaxSoughtValues || members.null_count() > 0 ? Column()
                                                                         : flatten(members);
  }

  Bitmap either(const Bitmap& left, const Bitmap& right) const {
    if (!left || !right) return {};
    return Bitmap::from_words(runs_, [&](size_t w) { return left.word(w) | right.word(w); });
  }

  Bitmap test_chain(const BoundPtr& chain, int depth) {
    const bool is_and = chain->is_call(FunctionId::And);
    Bitmap possible = Bitmap::filled(runs_, is_and);
    for (const BoundPtr& operand : split_chain(chain, chain->function->id)) {
      const Bitmap part = test(operand, depth + 1);
      possible = is_and ? intersect(possible, part, runs_) : either(possible, part);
    }
    return possible;
  }

  Bitmap test_comparison(Comparator comparator, const MorselBounds& known,
                         const Scalar& value) const {
    const bool is_float = value.type().is_float();
    if (value.type() != known.lower.type() || (is_float && std::isnan(value.as_double())))
      return {};
    if (comparator.is_equality()) {
      return intersect(may_hold("le", known.lower, value), may_hold("ge", known.upper, value),
                       runs_);
    }
    if (!comparator.is_ordering()) return {};
    if (comparator.less) return may_hold(comparator.function_name(), known.lower, value);
    // Bounds leave out NaN, which is greater than every number.
    return is_float ? Bitmap() : may_hold(comparator.function_name(), known.upper, value);
  }

  Bitmap test_members(const MorselBounds& known, const Column& list) const {
    if (list.type().storage() != Storage::List) return {};
    const Column members = list.elements_at(0);
    if (members.size() > kMaxListedValues || members.null_count() > 0) return {};
    Bitmap possible = Bitmap::filled(runs_, false);
    for (size_t i = 0; i < members.size(); ++i) {
      possible = either(possible, test_comparison({.equal = true}, known, Scalar::at(members, i)));
    }
    return possible;
  }

  Bitmap may_hold(const std::string& comparison, const Column& bound, const Scalar& value) const {
    const ColumnId id = 0;
    const BoundPtr test =
        bind_call(comparison, {bound_column(id, {"bound", bound.type()}), bound_literal(value)});
    const Column held = flatten(Evaluator({&id, 1}, {&test, 1}).run({runs_, {bound}}).columns[0]);
    return held.validity() ? either(held.bits(), invert(held.validity(), runs_)) : held.bits();
  }

  std::optional<MorselBounds> bounds_of(const Bound& value) {
    if (value.type.is_nested() || value.type.has_categories()) return std::nullopt;
    if (value.is_column()) return bounds_of(value.column);
    if (!value.is_call(FunctionId::Cast) || !value.arguments[0]->is_column()) return std::nullopt;
    const DataType& from = value.arguments[0]->type;
    const bool widens =
        value.type.width() > from.width() && from.is_integer() && value.type.is_signed_integer();
    auto known = widens ? bounds_of(value.arguments[0]->column) : std::nullopt;
    if (!known) return std::nullopt;
    return MorselBounds{cast_column(known->lower, value.type),
                        cast_column(known->upper, value.type), known->null_count};
  }

  std::optional<MorselBounds> bounds_of(ColumnId id) {
    const auto [known, is_new] = bounds_.try_emplace(id);
    if (is_new) known->second = facts_.bounds(position_of(id));
    return known->second;
  }

  size_t position_of(ColumnId id) const {
    const size_t position = scan_.source_of(id);
    FRAZIL_CHECK(position < schema_.size());
    return position;
  }

  const Scan& scan_;
  const Schema& schema_;
  const RunFacts& facts_;
  size_t runs_;
  std::unordered_map<ColumnId, std::optional<MorselBounds>> bounds_;
};

}  // namespace

std::vector<ReadyFilter> ready_filters(const Scan& scan, const RuntimeFilters& filters) {
  std::vector<ReadyFilter> ready;
  for (const auto& [column, id, keeps_groups_whole] : scan.key_filters) {
    if (filters[id]) ready.push_back({column, filters[id], keeps_groups_whole});
  }
  return ready;
}

Bitmap possible_runs(const Scan& scan, const Schema& schema, const RunFacts& facts,
                     std::span<const ReadyFilter> key_filters) {
  const size_t count = facts.count;
  Pruner pruner(scan, schema, facts);
  Bitmap possible;
  for (const BoundPtr& filter : scan.filters) {
    // A row that would make a filter fail must still reach it. An overflow in a row that a later
    // filter drops is not worth reading a file for.
    if (!can_only_overflow(filter)) break;
    possible = intersect(possible, pruner.test(filter), count);
  }
  for (const auto& key : key_filters) possible = intersect(possible, pruner.test(key), count);
  return possible;
}

std::vector<size_t> surviving_morsels(const Scan& scan, const Dataset& dataset,
                                      std::span<const ReadyFilter> key_filters) {
  const size_t count = dataset.morsel_count();
  // A shared plan's result has no bounds, and a scan names its columns by id, not by position.
  const RunFacts facts{count, [&](size_t column) { return dataset.bounds(column); }};
  const Bitmap possible =
      scan.shared != nullptr ? Bitmap() : possible_runs(scan, dataset.schema(), facts, key_filters);
  std::vector<size_t> morsels;
  for (size_t morsel = 0; morsel < count; ++morsel) {
    if (!possible || possible[morsel]) morsels.push_back(morsel);
  }
  return morsels;
}

std::vector<ScanPiece> scan_pieces(const Scan& scan, const Dataset& dataset,
                                   std::span<const ReadyFilter> key_filters) {
  std::vector<ScanPiece> pieces;
  if (scan.max_rows == SIZE_MAX) {
    for (const size_t morsel : surviving_morsels(scan, dataset, key_filters))
      pieces.push_back({morsel});
  } else {
    const size_t end = scan.first_row + scan.max_rows;
    for (size_t morsel = 0, start = 0; morsel < dataset.morsel_count() && start < end; ++morsel) {
      const size_t rows = dataset.morsel_rows(morsel).value_or(0);
      const size_t first = std::max(start, scan.first_row);
      if (first < std::min(start + rows, end))
        pieces.push_back({morsel, first - start, end - start});
      start += rows;
    }
  }
  std::erase_if(pieces, [&](const ScanPiece& piece) {
    return piece.morsel < scan.first_morsel || piece.morsel >= scan.end_morsel;
  });
  return pieces;
}

}  // namespace frazil
