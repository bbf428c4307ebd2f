// Reductions that pick one of their rows: min, max, first, last, first_by_key.
#include <bit>
#include <limits>

#include "frazil/column/builder.h"
#include "frazil/column/dispatch.h"
#include "frazil/column/gather.h"
#include "frazil/column/row_bytes.h"
#include "frazil/column/string_table.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

template <typename T>
using FloatBits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

// Turns a float's bits into an integer that orders as it does, and back. A negative float's bits
// order the other way.
template <typename Bits>
Bits flipped_if_negative(Bits bits) {
  return bits ^ ((bits >> (8 * sizeof(Bits) - 1)) & std::numeric_limits<Bits>::max());
}

// NaN loses to every number. Negative zero counts as the smaller zero, so that the result does not
// depend on which came first.
template <bool kGreatest, typename T>
T better(T held, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    // As integers, the choice takes no branch.
    using Bits = FloatBits<T>;
    const auto rank = [](T number) { return flipped_if_negative(std::bit_cast<Bits>(number)); };
    const bool beats = kGreatest ? rank(value) > rank(held) : rank(value) < rank(held);
    const Bits takes = -static_cast<Bits>((held != held) | (beats & (value == value)));
    return std::bit_cast<T>((std::bit_cast<Bits>(value) & takes) |
                            (std::bit_cast<Bits>(held) & ~takes));
  } else {
    return kGreatest ? std::max(held, value) : std::min(held, value);
  }
}

template <typename T, bool kGreatest>
class NumberExtreme final : public Accumulator {
 public:
  explicit NumberExtreme(DataType type) : type_(std::move(type)) {}

  void resize(size_t groups) override {
    using Limits = std::numeric_limits<T>;
    const T worst = kGreatest ? Limits::lowest() : Limits::max();
    best_.resize(groups, Limits::has_quiet_NaN ? Limits::quiet_NaN() : worst);
    seen_.resize(groups, 0);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const T* values = arguments[0].values<T>();
    T* best = best_.data();
    if (groups == nullptr) return add_run(0, values, arguments[0].validity(), rows);
    update_each(best_, arguments[0].validity(), groups, rows,
                [=, seen = seen_.data()](size_t group, size_t row) {
                  best[group] = better<kGreatest>(best[group], values[row]);
                  seen[group] = 1;
                });
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      const T* values = arguments[0].values<T>() + first;
      const Bitmap& validity = arguments[0].validity();
      if (validity || rows >= kLongRun || rows == 0)
        return add_run(group, values, validity.slice(first), rows);
      T best = best_[group];
      for (const T value : std::span(values, rows)) best = better<kGreatest>(best, value);
      best_[group] = best;
      seen_[group] = 1;
    });
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    update(state, groups, rows);
  }
  std::vector<Column> export_state() override { return {finish()}; }

  Column finish() override {
    const size_t groups = seen_.size();
    Bitmap validity;
    if (std::ranges::count(seen_, 0) > 0) {
      validity = Bitmap::from_test(groups, [&](size_t group) { return seen_[group]; });
    }
    return Column::of_values(type_, best_.release(), validity);
  }

 private:
  void add_run(size_t group, const T* values, const Bitmap& validity, size_t rows) {
    if ((validity ? validity.count_set(rows) : rows) == 0) return;
    seen_[group] = 1;
    best_[group] = better<kGreatest>(best_[group], best_of(values, validity, rows));
  }

  static T best_of(const T* values, const Bitmap& validity, size_t rows) {
    using Rank = std::conditional_t<std::is_floating_point_v<T>, FloatBits<T>, T>;
    // As a float, this is NaN.
    constexpr Rank kWorst =
        kGreatest ? std::numeric_limits<Rank>::min() : std::numeric_limits<Rank>::max();
    const auto combine = [](Rank held, Rank rank) { return better<kGreatest>(held, rank); };
    if constexpr (std::is_floating_point_v<T>) {
      const auto rank_at = [=](size_t row) {
        const Rank rank = flipped_if_negative(std::bit_cast<Rank>(values[row]));
        return values[row] == values[row] ? rank : kWorst;
      };
      const Rank best = fold_valid(validity, rows, kWorst, rank_at, combine);
      return best == kWorst ? std::numeric_limits<T>::quiet_NaN()
                            : std::bit_cast<T>(flipped_if_negative(best));
    } else {
      return fold_valid(validity, rows, kWorst, [=](size_t row) { return values[row]; }, combine);
    }
  }

  DataType type_;
  Vector<T> best_;
  Vector<uint8_t> seen_;
};

class StringExtreme final : public Accumulator {
 public:
  StringExtreme(DataType type, bool greatest) : type_(std::move(type)), greatest_(greatest) {}

  void resize(size_t groups) override {
    best_.resize(groups, View{});
    seen_.resize(groups, 0);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    for_each_valid(arguments[0].validity(), groups, rows,
                   [&, views = arguments[0].views(), best = best_.data(), seen = seen_.data(),
                    flip = greatest_ ? ~0U : 0U](size_t group, size_t row) {
                     // Swapped to big-endian, prefixes order as their bytes do, and mostly decide.
                     const uint32_t prefix = __builtin_bswap32(views[row].prefix) ^ flip;
                     if (prefix <= (__builtin_bswap32(best[group].prefix) ^ flip) ||
                         seen[group] == 0) [[unlikely]]
                       challenge(group, arguments[0].string_at(row));
                   });
    if (written_bytes_ > 2 * live_bytes_ + best_.size() * sizeof(View)) drop_beaten_strings();
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    update(state, groups, rows);
  }
  std::vector<Column> export_state() override { return {finish()}; }

  Column finish() override {
    const Bitmap validity =
        Bitmap::from_test(seen_.size(), [&](size_t group) { return seen_[group]; });
    return Column::of_views(type_, best_.release(), heaps_.finish(), validity);
  }

 private:
  [[gnu::noinline]] void challenge(size_t group, std::string_view text) {
    const std::string_view held = best_[group].text(heaps_.heaps().data());
    if (seen_[group] != 0 && (greatest_ ? text <= held : text >= held)) return;
    live_bytes_ += text.size() - held.size();
    written_bytes_ += text.size();
    best_[group] = heaps_.add(text);
    seen_[group] = 1;
  }

  void drop_beaten_strings() {
    const HeapWriter old = std::exchange(heaps_, {});
    for (View& view : best_) view = heaps_.add(view.text(old.heaps().data()));
    written_bytes_ = live_bytes_;
  }

  DataType type_;
  bool greatest_;
  Vector<View> best_;
  Vector<uint8_t> seen_;
  HeapWriter heaps_;
  size_t live_bytes_ = 0;
  size_t written_bytes_ = 0;
};

// The value, of any type, whose row has the least or the greatest position.
template <typename Rank>
class ByPosition final : public Accumulator {
 public:
  ByPosition(const DataType& type, bool last) : flip_(last ? ~Rank{0} : 0), values_(type) {}

  void resize(size_t groups) override {
    ranks_.resize(groups, 0);
    slots_.resize(groups, kNoId);
  }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    // Plain positions ascend within a batch, so for one group only an end can win.
    if (std::is_same_v<Rank, uint64_t> && groups == nullptr && rows > 1) {
      const size_t row = flip_ != 0 ? rows - 1 : 0;
      return merge(std::array{arguments[0].slice(row, 1), arguments[1].slice(row, 1)}, nullptr, 1);
    }
    merge(arguments, groups, rows);
  }

  void update_runs(std::span<const Column> arguments, const Indices& offsets,
                   size_t first_group) override {
    Vector<uint32_t> ends;
    Vector<uint32_t> groups;
    for_each_run(offsets, first_group, [&](size_t group, size_t first, size_t rows) {
      if (rows == 0) return;
      ends.push_back(static_cast<uint32_t>(flip_ != 0 ? first + rows - 1 : first));
      groups.push_back(static_cast<uint32_t>(group));
    });
    const Indices rows = std::move(ends);
    merge(std::array{take(arguments[0], rows), gather(arguments[1], rows)}, groups.data(),
          rows.size());
  }

  void merge(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const Rank* positions = arguments[1].values<Rank>();
    const auto first_slot = static_cast<uint32_t>(values_.size());
    Vector<uint32_t> winners;
    for_each_valid(arguments[1].validity(), groups, rows, [&](size_t group, size_t row) {
      uint32_t& slot = slots_[group];
      const Rank rank = positions[row] ^ flip_;
      if (slot != kNoId && rank >= ranks_[group]) return;
      if (slot == kNoId || slot < first_slot) {
        slot = first_slot + static_cast<uint32_t>(winners.size());
        winners.extend(1);
      }
      ranks_[group] = rank;
      winners[slot - first_slot] = static_cast<uint32_t>(row);
    });
    values_.append_column(take(arguments[0], std::move(winners)));
    if (values_.size() > 2 * slots_.size()) drop_beaten_values();
  }

  std::vector<Column> export_state() override {
    for (Rank& rank : ranks_) rank ^= flip_;
    return {finish(), Column::of_values(type_of<Rank>(), ranks_.release(), filled_groups())};
  }

  Column finish() override {
    Vector<uint32_t> slots(slots_.size());
    std::ranges::replace_copy(slots_, slots.begin(), kNoId, 0U);
    return compact(take(values_.finish(), std::move(slots), filled_groups()));
  }

 private:
  Bitmap filled_groups() const {
    return Bitmap::from_test(slots_.size(), [&](size_t group) { return slots_[group] != kNoId; });
  }

  void drop_beaten_values() {
    values_.append_column(finish());
    for (uint32_t group = 0; group < slots_.size(); ++group) {
      if (slots_[group] != kNoId) slots_[group] = group;
    }
  }

  Rank flip_;
  Vector<Rank> ranks_;
  Vector<uint32_t> slots_;  // Into values_.
  ColumnBuilder values_;
};

// The first value whose key is the least or the greatest. A row's key and position make one rank.
class ByKey final : public Accumulator {
 public:
  ByKey(const DataType& type, bool greatest)
      : flip_(greatest ? ~uint64_t{0} : 0), best_(type, /*last=*/false) {}

  void resize(size_t groups) override { best_.resize(groups); }

  void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) override {
    const Column& keys = arguments[1];
    const uint64_t* positions = arguments[2].values<uint64_t>();
    Vector<uint128_t> ranks(rows);
    const auto fill = [&](const auto* values) {
      for (size_t row = 0; row < rows; ++row)
        ranks[row] = uint128_t{ordered_bits(values[row]) ^ flip_} << 64 | positions[row];
    };
    keys.type() == Float64 ? fill(keys.values<double>()) : fill(keys.values<int64_t>());
    const Column ranked = Column::of_values(UInt128, ranks.release(), keys.validity());
    best_.update(std::array{arguments[0], ranked}, groups, rows);
  }

  void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) override {
    best_.merge(state, groups, rows);
  }
  std::vector<Column> export_state() override { return best_.export_state(); }
  Column finish() override { return best_.finish(); }

 private:
  uint64_t flip_;
  ByPosition<uint128_t> best_;
};

// NaN is the greatest key, and rows whose key is null are left out.
Binding bind_by_key(const Call& call) {
  const DataType& key = call.type(1);
  if (!key.is_numeric() && !key.is_temporal()) call.refuse();
  return {.type = call.type(),
          .implementation = reduction_of<ByKey>(call.type(), call.options.get<bool>("greatest")),
          .casts = {call.type(), key.is_float() || key.is_decimal() ? Float64 : Int64},
          .reads_order = true};
}

Binding bind_extreme(const Call& call) {
  const DataType& type = call.type();
  const bool greatest = call.name == "max";
  const auto by_way_of = [&](const DataType& proxy) {
    const ExprPtr extreme =
        make_expr(std::string(call.name), {make_lenient_cast(make_argument(0), proxy)});
    return Binding{type, Rewrite{make_lenient_cast(extreme, type)}};
  };
  if (type.is_nested()) {
    const ExprPtr values = make_argument(0);
    return {type, Rewrite{make_expr(greatest ? "max_by" : "min_by", {values, values})}};
  }
  if (type.is_null() || type == Boolean) return by_way_of(UInt8);
  if (type == Float16) return by_way_of(Float32);
  if (type.id() == TypeId::Categorical) return by_way_of(String);
  if (type.storage() == Storage::View) return {type, null_skipping<StringExtreme>(type, greatest)};
  return dispatch_number(type.storage(), [&]<typename T>(T) {
    return Binding{type, greatest ? null_skipping<NumberExtreme<T, true>>(type)
                                  : null_skipping<NumberExtreme<T, false>>(type)};
  });
}

Binding bind_by_position(const Call& call) {
  ExprPtr values = make_argument(0);
  if (call.options.get<bool>("ignore_nulls")) {
    values = make_expr("filter", {values, make_expr("is_not_null", {values})});
    return {call.type(), Rewrite{make_expr(std::string(call.name), {values})}};
  }
  return {.type = call.type(),
          .implementation = reduction_of<ByPosition<uint64_t>>(call.type(), call.name == "last"),
          .reads_order = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("min", 1, bind_extreme, {.id = FunctionId::Min});
  registry.add("max", 1, bind_extreme, {.id = FunctionId::Max});
  registry.add("first_by_key", 2, bind_by_key,
               {.options = {{"greatest", false}}, .properties = kInternal});
  const OptionSpecs by_position = {{"ignore_nulls", false}};
  registry.add("first", 1, bind_by_position, {.options = by_position, .id = FunctionId::First});
  registry.add("last", 1, bind_by_position, {.options = by_position, .id = FunctionId::Last});
});

}  // namespace
}  // namespace frazil
