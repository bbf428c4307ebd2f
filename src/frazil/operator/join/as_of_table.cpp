#include "frazil/operator/join/as_of_table.h"

#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/column/parallel_copy.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/ordered_values.h"
#include "frazil/parallel/ranges.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

using Strategy = AsOfJoin::Strategy;

// The first position from `first` to `end` where `is_before` fails. Rows come in order, so it is
// mostly at `hint` or just after.
template <typename IsBefore>
[[gnu::always_inline]] inline uint32_t gallop(uint32_t first, uint32_t end, uint32_t hint,
                                              const IsBefore& is_before) {
  size_t low = hint;
  size_t high = hint;
  if (hint > first && !is_before(hint - 1)) {
    low = first;
  } else {
    for (size_t step = 1; high < end && is_before(high); step *= 2) {
      low = high + 1;
      high = std::min<size_t>(end, high + step);
    }
  }
  while (low < high) {
    const size_t middle = (low + high) / 2;
    is_before(middle) ? low = middle + 1 : high = middle;
  }
  return static_cast<uint32_t>(low);
}

template <typename T>
class Search {
 public:
  Search(const AsOfJoin& join, const Column& values, const DataType& key_type)
      : values_(values),
        strategy_(join.strategy),
        allows_equal_(join.allows_equal),
        has_tolerance_(!join.tolerance.is_null()) {
    if (has_tolerance_) tolerance_ = load<Distance>(join.tolerance.column().buffer().data());
    // The keys were rounded to their type, so a key of 0.1 is within 0.1 of zero.
    if (key_type == Float32) tolerance_ = static_cast<Distance>(static_cast<float>(tolerance_));
  }

  // The partner's position among those from `first` to `end`, or kNoId.
  [[gnu::always_inline]] uint32_t find(T value, uint32_t first, uint32_t end,
                                       uint32_t& cursor) const {
    if (strategy_ == Strategy::Nearest) return nearest(value, first, end, cursor);
    const bool is_backward = strategy_ == Strategy::Backward;
    cursor = is_backward == allows_equal_ ? past_equal(value, first, end, cursor)
                                          : at_equal(value, first, end, cursor);
    if (cursor == (is_backward ? first : end)) return kNoId;
    return if_close(value, is_backward ? cursor - 1 : cursor);
  }

 private:
  using Distance = std::conditional_t<std::is_floating_point_v<T>, double, uint128_t>;

  uint32_t past_equal(T value, uint32_t first, uint32_t end, uint32_t hint) const {
    return gallop(first, end, hint, [&](size_t i) { return !precedes(value, values_[i]); });
  }
  uint32_t at_equal(T value, uint32_t first, uint32_t end, uint32_t hint) const {
    return gallop(first, end, hint, [&](size_t i) { return precedes(values_[i], value); });
  }

  // Of two that are equally near, the later.
  uint32_t nearest(T value, uint32_t first, uint32_t end, uint32_t& cursor) const {
    const uint32_t after = past_equal(value, first, end, cursor);
    const uint32_t before_end = allows_equal_ ? after : at_equal(value, first, end, cursor);
    cursor = before_end;
    if (after < end && (before_end == first || !precedes(distance(value, values_[before_end - 1]),
                                                         distance(value, values_[after])))) {
      return if_close(value, past_equal(values_[after], first, end, after) - 1);
    }
    return before_end == first ? kNoId : if_close(value, before_end - 1);
  }

  static Distance distance(T a, T b) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return 0;
    } else {
      if (precedes(a, b)) return static_cast<Distance>(b) - static_cast<Distance>(a);
      return precedes(b, a) ? static_cast<Distance>(a) - static_cast<Distance>(b) : 0;
    }
  }

  uint32_t if_close(T value, uint32_t position) const {
    // NaN equals itself in order, but is near nothing.
    return !has_tolerance_ || (value == value && distance(value, values_[position]) <= tolerance_)
               ? position
               : kNoId;
  }

  OrderedValues<T> values_;
  Strategy strategy_;
  bool allows_equal_;
  bool has_tolerance_;
  Distance tolerance_ = 0;
};

// A null key matches nothing.
void clear_null_keys(std::span<const Column> keys, Vector<uint32_t>& ids) {
  for (const Column& key : keys) {
    const Bitmap validity = key.row_validity();
    for (size_t row = 0; validity && row < ids.size(); ++row)
      ids[row] = validity[row] ? ids[row] : kNoId;
  }
}

// Groups are mostly few, so the first rows have nearly all, and every thread can look up the rest.
void number_groups(Grouper& grouper, const Batch& keys, Vector<uint32_t>& ids) {
  const size_t head = std::min(keys.rows, settings().batch_rows);
  grouper.insert(keys.slice(0, head).columns, head, ids.data());
  const Batch rest = keys.slice(head, keys.rows - head);
  uint32_t* rest_ids = ids.data() + head;
  if (2 * grouper.size() > head) return grouper.insert(rest.columns, rest.rows, rest_ids);
  Ranges(rest.rows).for_each([&](size_t, size_t first, size_t end) {
    Grouper::Lookup lookup;
    grouper.find(rest.slice(first, end - first).columns, end - first, rest_ids + first, lookup);
  });
  const Indices unknown = Indices::of_set_bits(
      vectorized([rows = rest.rows, rest_ids] {
        return Bitmap::from_test(rows, [=](size_t row) { return rest_ids[row] == kNoId; });
      }),
      rest.rows);
  Vector<uint32_t> added(unknown.size());
  grouper.insert(rest.take(unknown).columns, added.size(), added.data());
  for (size_t i = 0; i < added.size(); ++i) rest_ids[unknown[i]] = added[i];
}

Column ordered_at(const Column& values, const Indices& rows) {
  const Ranges ranges(rows.size());
  if (ranges.count() <= 1) return to_ordered(take(values, rows));
  std::vector<Column> pieces(ranges.count());
  ranges.for_each([&](size_t range, size_t first, size_t end) {
    pieces[range] = flatten(take(values, rows.slice(first, end - first)));
  });
  return to_ordered(concat_in_parallel(values.type(), pieces));
}

}  // namespace

AsOfTable::AsOfTable(const AsOfJoin& join, const Batch& right) : join_(join) {
  const auto keys = std::span(right.columns).first(join.right_keys.size());
  passed_ = {right.rows, {right.columns.begin() + std::ssize(keys), right.columns.end()}};
  if (keys.size() == 1 && keys[0].null_count() == 0) {
    values_ = to_ordered(keys[0]);
    offsets_ = single_segment(right.rows);
    return;
  }
  Vector<uint32_t> ids(right.rows, 0);
  if (keys.size() > 1) {
    const auto groups = keys.first(keys.size() - 1);
    number_groups(grouper_.emplace(types_of(groups)), {right.rows, {groups.begin(), groups.end()}},
                  ids);
  }
  clear_null_keys(keys, ids);
  GroupedRows grouped = group_rows_in_parallel(ids, grouper_ ? grouper_->size() : 1);
  values_ = ordered_at(keys.back(), grouped.rows);
  offsets_ = std::move(grouped.offsets);
  rows_ = std::move(grouped.rows);
}

Batch AsOfTable::partners(const Batch& left, Scratch& scratch) const {
  const auto keys = std::span(left.columns).first(join_.left_keys.size());
  Vector<uint32_t> ids(left.rows, 0);
  if (grouper_) grouper_->find(keys.first(keys.size() - 1), left.rows, ids.data(), scratch.lookup);
  clear_null_keys(keys.last(1), ids);
  if (scratch.cursors.empty()) scratch.cursors.append({offsets_.data(), offsets_.size()});
  const Column ordered = to_ordered(keys.back());
  dispatch_ordered(ordered, [&]<typename T>(T) {
    const OrderedValues<T> wanted(ordered);
    const Search<T> search(join_, values_, keys.back().type());
    const uint32_t* offsets = offsets_.data();
    uint32_t* cursors = scratch.cursors.data();
    uint32_t* out = ids.data();
    for (size_t row = 0, rows = left.rows; row < rows; ++row) {
      const uint32_t id = out[row];
      if (id != kNoId)
        out[row] = search.find(wanted[row], offsets[id], offsets[id + 1], cursors[id]);
    }
  });
  Bitmap found;
  if (std::ranges::find(ids, kNoId) != ids.end()) {
    found = Bitmap::from_test(left.rows, [&](size_t row) { return ids[row] != kNoId; });
    for (uint32_t& id : ids) id = id == kNoId ? 0 : id;
  }
  const Indices positions = std::move(ids);
  return passed_.take(rows_.empty() ? positions : rows_.take(positions), found);
}

}  // namespace frazil
