// Where a row stands in a sorted segment, which gives SQL's ranks and the edges of window frames.
// Rows with equal order keys are peers.
//
// These are used only within an `over` that sorts by those keys. Swapping peers changes no result
// but `row_place`, so the others do not count as reading the order of rows.
#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Further than any segment is long, yet safe to add to a place.
constexpr int64_t kFarthest = int64_t{1} << 60;

Binding ignoring_order(Binding binding) {
  binding.reads_order = false;
  return binding;
}

Column starts_peers(Segments keys) {
  const size_t rows = keys[0].values.size();
  Bitmap starts = run_starts(keys[0]);
  for (const Segmented& key : keys.subspan(1)) {
    const Bitmap own = run_starts({flatten(broadcast_to(key, keys[0].offsets)), keys[0].offsets});
    starts = Bitmap::from_words(rows, [&](size_t i) { return starts.word(i) | own.word(i); });
  }
  return Column::of_bits(rows, starts);
}

enum class Counted : uint8_t { RowsBefore, RowsBeforePeers, RowsAfterPeers, Groups };

// Counts through one segment, which may come in pieces.
struct Counter {
  void count(const Column& starts, size_t first, size_t end, int64_t* out) {
    if (counted == Counted::RowsBefore) {
      for (size_t row = first; row < end; ++row) out[row] = rows++;
    } else if (counted == Counted::RowsAfterPeers) {
      for (size_t row = end; row-- > first;) {
        out[row] = held;
        ++rows;
        if (starts.bits()[row]) held = rows;
      }
    } else {
      for (size_t row = first; row < end; ++row, ++rows) {
        if (starts.bits()[row]) held = counted == Counted::Groups ? held + 1 : rows;
        out[row] = held;
      }
    }
  }

  Counted counted;
  int64_t rows = 0;
  int64_t held = 0;
};

Binding bind_count(const Call& call, Counted counted) {
  if (counted != Counted::RowsBefore && call.type() != Boolean) call.refuse();
  Binding binding = for_each_row(Int64, [counted](Segments in) {
    Vector<int64_t> counts(in[0].values.size());
    for (size_t i = 0; i < in[0].count(); ++i)
      Counter{counted}.count(in[0].values, in[0].start(i), in[0].start(i + 1), counts.data());
    return Column::of_values(Int64, counts.release());
  });
  if (counted == Counted::RowsBefore)
    return in_pieces(std::move(binding), {Piecewise::Basic::Places});
  binding.reads_order = false;
  const auto running = [counter = Counter{counted}](Columns in) mutable {
    Vector<int64_t> counts(in[0].size());
    counter.count(in[0], 0, counts.size(), counts.data());
    return Column::of_values(Int64, counts.release());
  };
  return in_pieces(std::move(binding),
                   {Piecewise::Running{running, counted == Counted::RowsAfterPeers}});
}

// The arguments are the sorted keys and a target for each. A null key's target is its peers.
struct EdgeSearch {
  Column operator()(Segments in) const {
    const Column keys = widen(in[0].values);
    const Column targets = widen(flatten(broadcast_to(in[1], in[0].offsets)));
    Vector<int64_t> places(keys.size());
    dispatch_wide(keys, [&]<typename T>(T) {
      for (size_t i = 0; i < in[0].count(); ++i)
        search<T>(keys, targets, in[0].start(i), in[0].start(i + 1), places.data());
    });
    return Column::of_values(Int64, places.release());
  }

  template <typename T>
  bool precedes(T left, T right) const {
    if (descending) std::swap(left, right);
    return left < right || (right != right && left == left);
  }

  template <typename T>
  void search(const Column& keys, const Column& targets, size_t first, size_t end,
              int64_t* places) const {
    size_t low = first;
    size_t high = end;
    while (low < high && !keys.is_valid(low)) ++low;
    while (low < high && !keys.is_valid(high - 1)) --high;
    std::fill(places + first, places + low, is_end ? low - first : 0);
    std::fill(places + high, places + end, (is_end ? end : high) - first);
    const T* values = keys.values<T>();
    long_range(low, high, [&](size_t row) {
      const T target = checked_target<T>(keys, targets, row);
      const auto is_passed = [&](T key) {
        return is_end ? !precedes(target, key) : precedes(key, target);
      };
      places[row] = std::partition_point(values + low, values + high, is_passed) - (values + first);
    });
  }

  template <typename T>
  T checked_target(const Column& keys, const Column& targets, size_t row) const {
    const T key = keys.values<T>()[row];
    const T target = targets.values<T>()[row];
    if (!targets.is_valid(row) || (is_following ? precedes(target, key) : precedes(key, target)))
      fail<ComputeError>("the offset of a window frame must not be null or negative");
    return target;
  }

  // `search_sorted` finds the places, and the targets are checked afterwards.
  Piecewise in_pieces() const {
    const auto inputs = [*this] {
      const ExprPtr keys = make_argument(0);
      const ExprPtr targets =
          make_expr("keep_where", {make_argument(1), make_expr("is_not_null", {keys})});
      const Options options{{"side", is_end ? "right" : "left"}, {"descending", descending}};
      return std::vector{make_cast(make_expr("place_in_sorted", {targets, keys}, options), Int64),
                         keys, targets};
    };
    const auto check = [*this](Columns in) {
      const Column keys = widen(flatten(in[1]));
      const Column targets = widen(flatten(in[2]));
      dispatch_wide(keys, [&]<typename T>(T) {
        for (size_t row = 0; row < keys.size(); ++row) {
          if (keys.is_valid(row)) checked_target<T>(keys, targets, row);
        }
      });
      return in[0];
    };
    return {Piecewise::Restated{check}, inputs};
  }

  bool descending;
  bool is_following;
  bool is_end;
};

Binding bind_edge_search(const Call& call) {
  const std::optional<DataType> type = supertype(call.arguments);
  if (!type || (!type->is_numeric() && !type->is_temporal())) call.refuse();
  const EdgeSearch search{call.options.get<bool>("descending"), call.options.get<bool>("following"),
                          call.options.get<bool>("end")};
  return in_pieces(ignoring_order(fallible(for_each_row(Int64, search, {*type, *type}))),
                   search.in_pieces());
}

Column checked_offsets(const Column& offsets) {
  for (size_t row = 0; row < offsets.size(); ++row) {
    if (!offsets.is_valid(row) || offsets.values<int64_t>()[row] < 0)
      fail<ComputeError>("the offset of a window frame must not be null or negative");
  }
  return map_values<int64_t, int64_t>(offsets, Int64,
                                      [](int64_t offset) { return std::min(offset, kFarthest); });
}

// It refuses null, which an elementwise kernel must not.
Binding bind_frame_offset(const Call& call) {
  if (!call.type().is_numeric() && !call.type().is_null()) call.refuse();
  Binding binding =
      for_each_row(Int64, [](Segments in) { return checked_offsets(in[0].values); }, {Int64});
  return in_pieces(ignoring_order(fallible(std::move(binding))), {Piecewise::Reach{0, 0}});
}

// The arguments are a row's place, the number of rows and the number of tiles. The first tiles get
// one row more than the others.
Column tiles(Columns in) {
  const Bitmap valid = joint_validity(in);
  const Rows<int64_t> places(in[0]);
  const Rows<int64_t> lengths(in[1]);
  const Rows<int64_t> counts(in[2]);
  return map_or_null<int64_t>(in, Int64, [&](size_t row, int64_t& tile) {
    if (valid && !valid[row]) return false;
    if (counts[row] <= 0) fail<ComputeError>("the argument of ntile must be greater than zero");
    const int64_t size = lengths[row] / counts[row];
    const int64_t larger = lengths[row] % counts[row];
    const bool is_in_larger = size == 0 || places[row] < larger * (size + 1);
    tile = 1 + (is_in_larger ? places[row] / (size + 1) : (places[row] - larger) / size);
    return true;
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "starts_peers", Arity::variadic(),
      [](const Call&) {
        return in_pieces(ignoring_order(for_each_row(Boolean, starts_peers)),
                         {Piecewise::Reach{1, 0}});
      },
      kInternal);
  for (const auto& [name, counted] : {std::pair("row_place", Counted::RowsBefore),
                                      std::pair("rows_before_peers", Counted::RowsBeforePeers),
                                      std::pair("rows_after_peers", Counted::RowsAfterPeers),
                                      std::pair("peer_group", Counted::Groups)}) {
    registry.add(
        name, 1, [counted = counted](const Call& call) { return bind_count(call, counted); },
        kInternal);
  }
  registry.add("frame_edge", 2, bind_edge_search,
               {.options = {{"descending", false}, {"following", false}, {"end", false}},
                .properties = kInternal});
  registry.add("frame_offset", 1, bind_frame_offset, kInternal);
  registry.add(
      "ntile", 3, [](const Call&) { return fallible({Int64, tiles, {Int64, Int64, Int64}}); },
      kInternal | kPropagatesNulls);
});

}  // namespace
}  // namespace frazil
