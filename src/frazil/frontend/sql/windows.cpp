// Calls with OVER, as the engine's `over`. Within it, each partition is a sorted segment, and ranks
// and the edges of frames are places in that (function/window/places.cpp):
//
//   sum(x) OVER (ORDER BY t ROWS 2 PRECEDING)
//     ->   framed(x.sum(), start = t.row_place() - 2, end = t.row_place() + 1).over(order_by = t)
#include <cstdint>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/translate.h"
#include "frazil/function/overflow.h"
#include "frazil/function/window/frames.h"

namespace frazil::sql_frontend {
namespace {

using Edge = WindowFrame::Edge;
using Unit = WindowFrame::Unit;

ExprPtr plus(ExprPtr left, ExprPtr right) {
  return make_expr("add", {std::move(left), std::move(right)}, unchecked());
}
ExprPtr minus(ExprPtr left, ExprPtr right) {
  return make_expr("sub", {std::move(left), std::move(right)}, unchecked());
}
ExprPtr unnamed(ExprPtr value) {
  return make_expr("alias", {std::move(value)}, {{"name", "literal"}});
}

class WindowTranslator {
 public:
  WindowTranslator(const Expression& call, Translator& translator)
      : call_(call),
        window_(*call.window),
        frame_(window_.frame.value_or(WindowFrame())),
        translator_(translator) {
    for (const ExpressionPtr& key : window_.partition_by)
      partition_keys_.push_back(translator.part_for_each_row(*key));
    for (const OrderItem& item : window_.order_by) {
      if (!item.key) fail_at(call.span, "a window cannot be ordered by ALL");
      order_keys_.push_back(translator.part_for_each_row(*item.key));
    }
  }

  ExprPtr translate() {
    const SqlTraits::Kind kind = function_of(call_).traits.kind;
    if (kind != SqlTraits::Kind::Aggregate && kind != SqlTraits::Kind::Window)
      fail_at(call_.span, "{} is neither an aggregate nor a window function", call_.name);
    std::vector arguments{kind == SqlTraits::Kind::Aggregate ? aggregate(call_)
                                                             : window_function()};
    arguments.insert(arguments.end(), partition_keys_.begin(), partition_keys_.end());
    if (order_keys_.empty())
      return arguments.size() == 1 ? arguments[0] : make_expr("over", std::move(arguments));
    arguments.insert(arguments.end(), order_keys_.begin(), order_keys_.end());
    std::vector<bool> descending;
    std::vector<bool> nulls_last;
    for (const OrderItem& item : window_.order_by) {
      descending.push_back(item.order.descending);
      nulls_last.push_back(item.order.nulls_last);
    }
    return make_expr("over", std::move(arguments),
                     {{"order_by_count", order_keys_.size()},
                      {"descending", descending},
                      {"nulls_last", nulls_last}});
  }

 private:
  ExprPtr aggregate(const Expression& call) {
    const ExprPtr value = translator_.aggregate(call);
    if (is_open(frame_.start) && is_open(frame_.end) &&
        frame_.exclusion == WindowFrame::Exclusion::None)
      return value;
    std::vector<ExprPtr> arguments = frame();
    // In Polars, count(*) is named "len" only over a whole partition.
    const bool counts_rows = call.arguments.empty() && !call.filter;
    arguments.insert(arguments.begin(), counts_rows ? unnamed(value) : value);
    return make_expr("framed", std::move(arguments));
  }

  ExprPtr window_function() {
    const std::string& name = call_.name;
    if (call_.is_distinct || call_.filter || call_.limit)
      fail_at(call_.span, "{} is not an aggregate, so it takes no such clause", name);
    if (name.ends_with("_value")) return value_in_frame();
    if (!call_.order_by.empty())
      fail_at<NotImplementedError>(call_.span, "{} takes ORDER BY only within OVER", name);
    if (name == "lag" || name == "lead") {
      std::vector arguments{translator_.part_for_each_row(*call_.arguments[0])};
      for (size_t i = 1; i < call_.arguments.size(); ++i) arguments.push_back(argument(i));
      return sql_call(name, std::move(arguments), {{"ignore_nulls", call_.ignores_nulls}});
    }
    if (call_.ignores_nulls) fail_at(call_.span, "{} does not take IGNORE NULLS", name);
    if (name == "row_number") return unnamed(plus(place(), literal(1)));
    if (name == "ntile") return unnamed(make_expr("ntile", {place(), length(), argument(0)}));
    if (name == "cume_dist") return unnamed(make_expr("truediv", {end_of_peers(), length()}));
    if (name == "rank") return plus(start_of_peers(), literal(1));
    if (name != "percent_rank") return make_expr("peer_group", {peers()});
    const ExprPtr others = make_expr("max_horizontal", {minus(length(), literal(1)), literal(1)});
    return make_expr("truediv", {start_of_peers(), others});
  }

  ExprPtr value_in_frame() {
    const bool is_last = call_.name == "last_value";
    const bool is_nth = call_.name == "nth_value";
    if (!call_.order_by.empty()) {
      if (is_nth)
        fail_at<NotImplementedError>(call_.span, "nth_value takes ORDER BY only within OVER");
      Expression picking = call_;
      picking.name = is_last ? "last" : "first";
      return aggregate(picking);
    }
    std::vector<ExprPtr> arguments = frame();
    arguments.push_back(argument(0));
    arguments.push_back(is_nth ? argument(1) : literal(1));
    return make_expr("nth_in_frame", std::move(arguments),
                     {{"from_end", is_last}, {"ignore_nulls", call_.ignores_nulls}});
  }

  std::vector<ExprPtr> frame() {
    using Exclusion = WindowFrame::Exclusion;
    static_assert(static_cast<int>(Exclusion::Ties) == static_cast<int>(FrameExclusion::Ties));
    const bool excludes_peers =
        frame_.exclusion == Exclusion::Group || frame_.exclusion == Exclusion::Ties;
    return {excludes_peers ? peers() : rows(), edge(frame_.start, /*is_end=*/false),
            edge(frame_.end, /*is_end=*/true), literal(static_cast<int64_t>(frame_.exclusion))};
  }

  // Whether the edge is that of the partition. Without order keys, all rows are peers.
  bool is_open(const Edge& edge) const {
    return edge.kind == Edge::Kind::First || edge.kind == Edge::Kind::Last ||
           (edge.kind == Edge::Kind::Current && frame_.unit != Unit::Rows && order_keys_.empty());
  }

  ExprPtr edge(const Edge& edge, bool is_end) {
    if (is_open(edge)) return literal(is_end ? INT64_MAX : int64_t{0});
    const bool is_following = edge.kind == Edge::Kind::Following;
    const auto moved = [&](const ExprPtr& from) {
      if (!edge.offset) return from;
      const ExprPtr offset = make_expr("frame_offset", {translator_.part(*edge.offset)});
      return is_following ? plus(from, offset) : minus(from, offset);
    };
    if (frame_.unit == Unit::Rows) return moved(is_end ? plus(place(), literal(1)) : place());
    if (!edge.offset) return is_end ? end_of_peers() : start_of_peers();
    Options search{{"following", is_following}, {"end", is_end}};
    if (frame_.unit == Unit::Groups) {
      const ExprPtr group = make_expr("peer_group", {peers()});
      return make_expr("frame_edge", {group, moved(group)}, search);
    }
    if (order_keys_.size() != 1)
      fail_at(call_.span, "RANGE with an offset needs exactly one key in ORDER BY");
    const OrderItem& item = window_.order_by[0];
    search.set("descending", item.order.descending);
    const ExpressionPtr key = call_at(item.key->span, "range key", {item.key});
    const ExpressionPtr target = call_at(
        edge.offset->span, is_following != item.order.descending ? "+" : "-", {key, edge.offset});
    return make_expr("frame_edge",
                     {sql_call("range key", {order_keys_[0]}), translator_.part(*target)}, search);
  }

  ExprPtr argument(size_t index) { return translator_.part(*call_.arguments[index]); }

  // Some value for each row: the first order key, or else one that is the same in a partition.
  ExprPtr rows() {
    if (!order_keys_.empty()) return order_keys_[0];
    if (!constant_) {
      const Expression yes{
          .kind = Expression::Kind::Literal, .span = call_.span, .value = literal(true)};
      constant_ = unnamed(partition_keys_.empty() ? translator_.part_for_each_row(yes)
                                                  : partition_keys_[0]);
    }
    return constant_;
  }

  ExprPtr peers() {
    return make_expr("starts_peers", order_keys_.empty() ? std::vector{rows()} : order_keys_);
  }
  static ExprPtr length() { return cast(make_expr("len"), Int64); }
  ExprPtr place() { return make_expr("row_place", {rows()}); }
  ExprPtr start_of_peers() { return make_expr("rows_before_peers", {peers()}); }
  ExprPtr end_of_peers() { return minus(length(), make_expr("rows_after_peers", {peers()})); }

  const Expression& call_;
  const WindowSpec& window_;
  WindowFrame frame_;
  Translator& translator_;
  std::vector<ExprPtr> partition_keys_;
  std::vector<ExprPtr> order_keys_;
  ExprPtr constant_;
};

// The key of a RANGE frame, in a type in which an offset neither overflows nor wraps at midnight.
ExprPtr expand_range_key(const SqlCall& call) {
  const DataType& type = call.type();
  if (type.is_integer() && type.width() < 16)
    return cast(call[0], type.width() < 4 ? Int64 : Int128);
  if (type.is_null()) return cast(call[0], Int64);
  if (type == Time) return cast(cast(call[0], Int64), Datetime(TimeUnit::Nanoseconds));
  if (!type.is_numeric() && !type.is_temporal())
    fail<InvalidOperationError>("RANGE with an offset needs a number, date or time in ORDER BY");
  return call[0];
}

ExprPtr expand_neighbour(const SqlCall& call) {
  const std::vector<ExprPtr> values =
      call.size() == 3 ? call.alike({0, 2}) : std::vector{call[0], literal({})};
  return make_expr(call.name(), {values[0], call.size() > 1 ? call[1] : literal(1), values[1]},
                   {{"ignore_nulls", call.options().get<bool>("ignore_nulls")}});
}

// The other window functions depend on the window's keys, so WindowTranslator expands them.
ExprPtr needs_window(const SqlCall& call) { call.refuse(); }

constexpr SqlTraits kWindow{.kind = SqlTraits::Kind::Window};

const SqlFamily kFamily(
    "Windows",
    {
        {"range key", 1, "", "", expand_range_key},
        {"row_number", 0, "", "The row's number in its partition, from 1.", needs_window, kWindow},
        {"rank", 0, "", "The number of the first row that ties with it.", needs_window, kWindow},
        {"dense_rank,rank_dense", 0, "", "The rank, without gaps.", needs_window, kWindow},
        {"percent_rank", 0, "", "(rank - 1) / (rows - 1).", needs_window, kWindow},
        {"cume_dist", 0, "", "The share of rows that precede or tie with it.", needs_window,
         kWindow},
        {"ntile", 1, "n", "Which of `n` nearly equal parts it is in.", needs_window, kWindow},
        {"lag", {1, 3}, "x, offset, default", "An earlier row's value.", expand_neighbour, kWindow},
        {"lead", {1, 3}, "x, offset, default", "A later row's value.", expand_neighbour, kWindow},
        {"first_value", 1, "x", "The first value of the frame.", needs_window, kWindow},
        {"last_value", 1, "x", "The last value of the frame.", needs_window, kWindow},
        {"nth_value", 2, "x, n", "The frame's `n`th value, from 1.", needs_window, kWindow},
    });

}  // namespace

ExprPtr translate_window(const Expression& call, Translator& translator) {
  return WindowTranslator(call, translator).translate();
}

}  // namespace frazil::sql_frontend
