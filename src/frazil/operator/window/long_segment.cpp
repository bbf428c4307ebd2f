#include "frazil/operator/window/long_segment.h"

#include <algorithm>
#include <cmath>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/base/tree.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/distinct_summary.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/segments.h"
#include "frazil/memory/allocator.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/operator/window/long_over.h"

namespace frazil {
namespace {

using Basic = Piecewise::Basic;

template <typename Way>
const Way* way_of(const Bound& call) {
  const Piecewise* piecewise = call.as<WholeSegment>()->piecewise.get();
  return piecewise != nullptr ? std::get_if<Way>(&piecewise->way) : nullptr;
}

bool is_basic(const Bound& call, Basic wanted) {
  const Basic* way = way_of<Basic>(call);
  return way != nullptr && *way == wanted;
}

bool sorts(const Bound& call) {
  return call.is_call(FunctionId::Sort) || call.is_call(FunctionId::SortBy);
}

bool summarises(const Bound& call) {
  return call.as<Reduction>() != nullptr || call.is_call(FunctionId::NUnique) ||
         call.is_call(FunctionId::Median) || call.is_call(FunctionId::Quantile);
}

// For the `head` of a sort, which need not keep the other rows: how many it takes.
std::optional<size_t> rows_of_top(const Bound& call) {
  if (call.kind != Bound::Kind::Call || call.name != "head" || !sorts(*call.arguments[0]))
    return std::nullopt;
  const Bound& count = *call.arguments[1];
  if (!count.is_literal() || !count.values.is_valid(0) || count.values.values<int64_t>()[0] < 0)
    return std::nullopt;
  return count.values.values<int64_t>()[0];
}

// These ways take no longer than the whole column does, and use all threads or little memory.
bool is_quick_in_pieces(const Bound& call) {
  const Piecewise* piecewise = call.as<WholeSegment>()->piecewise.get();
  return (piecewise != nullptr && piecewise->is_quicker) ||
         (is_basic(call, Basic::Gather) && call.arguments[1]->is_literal()) ||
         way_of<Piecewise::Reach>(call) != nullptr || way_of<Piecewise::Framed>(call) != nullptr ||
         way_of<Piecewise::IndexReach>(call) != nullptr || is_basic(call, Basic::Outlined) ||
         (way_of<Piecewise::Running>(call) != nullptr && !piecewise->follows_index) ||
         is_basic(call, Basic::Places) || sorts(call) || call.is_call(FunctionId::Reverse);
}

// The name that users know.
std::string_view function_name(const Bound& call) {
  const std::string_view name = call.name;
  if (name == "map_each_column") return "map_batches";
  if (name == "plugin_for_each") return "plugin";
  return name.starts_with("framed") ? name.substr(name.find('.') + 1) : name;
}

}  // namespace

void fail_to_fit(const Bound& call, std::string_view needed, std::string_view remedy) {
  const std::string message = fmt::format(
      "`{}` needs {} at once, which does not fit in the memory limit of {} bytes: {}{}raise the "
      "limit",
      function_name(call), needed, tightest_memory_use().limit, remedy,
      remedy.empty() ? "" : "; or ");
  throw placed(MemoryLimitError(message),
               call.implementation ? call.implementation->location : SourceLocation());
}

bool makes_long_range(std::span<const BoundPtr> values) {
  double largest = 0;
  for_each_node(values, [&](const BoundPtr& node) {
    if (node->kind != Bound::Kind::Call || node->elementwise) return !node->elementwise;
    if (node->name != "range_bound" && node->name != "repeat") return true;
    const Bound& number = *node->arguments.back();
    if (number.is_literal() && number.type.is_integer() && number.values.is_valid(0))
      largest = std::max(largest, std::abs(Scalar::at(number.values, 0).as_double()));
    return true;
  });
  constexpr double kRowBytes = 32;
  return largest > static_cast<double>(settings().batch_rows) &&
         !fits_in_memory(static_cast<size_t>(std::min(largest * kRowBytes, 1e18)));
}

BoundPtr LongSegment::prepare(const BoundPtr& value) {
  const auto parts = [](const BoundPtr& node) {
    if (node->kind != Bound::Kind::Call || DistinctSummary::of(node))
      return std::span<const BoundPtr>();
    return bound_arguments(rows_of_top(*node) ? node->arguments[0] : node);
  };
  const auto visit = [&](const BoundPtr& node, std::vector<BoundPtr> arguments) -> BoundPtr {
    check_stop();
    if (node->kind == Bound::Kind::Series) return keep(node->values);
    if (node->kind == Bound::Kind::Window) return prepare_window(*this, node);
    if (node->kind != Bound::Kind::Call) return node;
    try {
      if (node->as<Elementwise>() != nullptr) return with_arguments(node, aligned(arguments));
      if (DistinctSummary::of(node)) return keep(summarise_long_segment(*this, node));
      if (node->is_call(FunctionId::Explode)) {
        if (const BoundPtr range = count_range(*this, *arguments[0])) return range;
      }
      for (BoundPtr& argument : arguments) argument = settled(argument);
      if (const std::optional<size_t> limit = rows_of_top(*node))
        return keep_sorted(*this, *with_arguments(node->arguments[0], arguments), *limit);
      return work_out(with_arguments(node, std::move(arguments)));
    } catch (Error& error) {
      if (!error.is_placed()) blame(error, *node);
      throw;
    }
  };
  return fold_tree<BoundPtr>(interner_.intern(value), parts, visit, prepared_);
}

BoundPtr LongSegment::work_out(const BoundPtr& call) {
  if (summarises(*call)) return keep(summarise_long_segment(*this, call));
  if (const auto* spliced = way_of<Piecewise::Spliced>(*call))
    return keep_spliced(*this, *call, *spliced);
  const auto* sampled = way_of<Piecewise::Sampled>(*call);
  if (sampled != nullptr && !may_load(call->arguments))
    return sample_long(*this, call->arguments[0], sampled->draw(outlines(call->arguments)));
  const bool is_short = std::ranges::all_of(
      call->arguments, [&](const BoundPtr& argument) { return length(argument) <= 1; });
  if (is_short || sampled != nullptr || (!is_quick_in_pieces(*call) && may_load(call->arguments)))
    return keep_whole(call);
  if (call->as<WholeSegment>()->length != ResultLength::Same || is_basic(*call, Basic::Search))
    return work_in_pieces(call);
  std::vector<BoundPtr> arguments = call->arguments;
  const size_t count = length(arguments[0]);
  for (BoundPtr& argument : arguments) argument = aligned_to(argument, count);
  return work_in_pieces(with_arguments(call, std::move(arguments)));
}

BoundPtr LongSegment::work_in_pieces(const BoundPtr& call) {
  if (sorts(*call)) return keep_sorted(*this, *call);
  if (call->is_call(FunctionId::Rank)) return keep_ranks(*this, *call);
  if (call->is_call(FunctionId::Reverse)) return keep_reversed(*this, call);
  const Piecewise* piecewise = call->as<WholeSegment>()->piecewise.get();
  if (piecewise == nullptr) {
    if (settings().force_spill)
      fail<InternalError>("`{}` does not say how it takes a long segment in pieces", call->name);
    return keep_whole(call);
  }
  return piecewise->follows_index ? work_in_order_of_index(call) : work_in_given_order(call);
}

BoundPtr LongSegment::work_in_given_order(const BoundPtr& call) {
  const std::vector<BoundPtr>& arguments = call->arguments;
  if (const auto* reach = way_of<Piecewise::Reach>(*call))
    return keep_with_margins(*this, call, *reach);
  if (const auto* reach = way_of<Piecewise::IndexReach>(*call))
    return keep_by_index(*this, call, *reach);
  if (way_of<Piecewise::FrameReach>(*call) != nullptr) return keep_by_frames(*this, call);
  if (const auto* framed = way_of<Piecewise::Framed>(*call))
    return reduce_long_frames(*this, call, framed->reduction);
  if (const auto* running = way_of<Piecewise::Running>(*call))
    return keep_running(*this, *call, *running);
  if (const auto* streamed = way_of<Piecewise::Streamed>(*call))
    return keep_streamed(*this, *call, inputs_of(*call), *streamed);
  if (const auto* whole = way_of<Piecewise::MustFit>(*call)) return keep_whole(call, whole->remedy);
  if (const auto* restated = way_of<Piecewise::Restated>(*call)) {
    if (!restated->kernel) return cast_to(inputs_of(*call)[0], call->type);
    auto combined = std::make_shared<Bound>(*call);
    combined->name += ".combined";
    combined->function = nullptr;
    combined->arguments = inputs_of(*call);
    combined->implementation = std::make_shared<Bound::Implementation>(
        Bound::Implementation{restated->kernel, /*fallible=*/true, /*reads_order=*/false,
                              call->implementation->location});
    return complete(std::move(combined));
  }
  switch (*way_of<Basic>(*call)) {
    case Basic::Separable: return keep_separable(*this, with_arguments(call, aligned(arguments)));
    case Basic::Outlined: return keep(call->as<WholeSegment>()->kernel(outlines(arguments)).values);
    case Basic::Places: return counting(0, length(arguments[0]));
    case Basic::Search: return search_long(*this, *call);
    case Basic::FirstCounts: return count_firsts(*this, arguments[0]);
    case Basic::BestPlace: return find_best_place(*this, *call);
    case Basic::Gather: break;
  }
  if (call->length == ResultLength::One) require_scalar(outlines(arguments)[1], "index");
  return gather_long(*this, arguments[0], arguments[1],
                     call->declared_options().get<bool>("null_on_oob"));
}

BoundPtr LongSegment::work_in_order_of_index(const BoundPtr& given) {
  std::vector<BoundPtr> arguments = given->arguments;
  const size_t count = length(arguments[0]);
  if (length(arguments.back()) != count) arguments.back() = repeated(arguments.back(), count);
  const BoundPtr call = with_arguments(given, arguments);
  const BoundPtr index = arguments.back();
  const auto counted = [&](const char* function, const BoundPtr& value) {
    return static_cast<size_t>(
        Scalar::at(prepare(bind_call(function, {value}))->values, 0).as_int());
  };
  if (way_of<Piecewise::IndexReach>(*call) != nullptr) {
    if (const BoundPtr result = work_in_given_order(call)) return result;
    if (may_load(arguments)) return keep_whole(call);
  } else if (counted("count_true", bind_call("le", {sliced(index, 0, count - 1),
                                                    sliced(index, 1, count - 1)})) == count - 1) {
    return work_in_given_order(call);
  }
  arguments.push_back(counting(0, count, UInt64));
  arguments = sort_long(*this, arguments, {&index, 1}, {SortOrder{}});
  const BoundPtr numbers = arguments.back();
  arguments.pop_back();
  const size_t nulls = counted("null_count", index);
  // The function itself says what a null in the index gives, or refuses it.
  const BoundPtr for_null =
      nulls > 0 ? keep(evaluate(with_arguments(call, arguments), 0, 1).values) : nullptr;
  if (nulls == count) return repeated(for_null, count);
  for (BoundPtr& argument : arguments) argument = sliced(argument, nulls, count - nulls);
  const BoundPtr rest = with_arguments(call, std::move(arguments));
  BoundPtr results = count - nulls == 1 ? keep_whole(rest) : work_in_given_order(rest);
  if (for_null) results = prepare(bind_call("append", {repeated(for_null, nulls), results}));
  return put_back(*this, results, numbers);
}

std::vector<BoundPtr> LongSegment::inputs_of(const Bound& call) {
  const Piecewise::Inputs& make_inputs = call.as<WholeSegment>()->piecewise->inputs;
  if (!make_inputs) return aligned(call.arguments);
  std::vector<Named> arguments;
  for (BoundPtr argument : call.arguments) {
    // The inputs may read an argument several times, and a user's function must run only once.
    if (argument->has_callback) argument = keep_separable(*this, argument);
    arguments.push_back({argument, ""});
  }
  std::vector<BoundPtr> inputs;
  for (const ExprPtr& input : make_inputs())
    inputs.push_back(prepare(bind_over(input, arguments).value));
  return aligned(inputs);
}

BoundPtr LongSegment::keep_whole(const BoundPtr& call, std::string_view remedy) {
  std::vector<BoundPtr> arguments = call->arguments;
  const size_t count = length(arguments);
  try {
    for (BoundPtr& argument : arguments) {
      const size_t own = length(argument);
      if (own != count && own != 1) argument = bound_series(evaluate(argument, 0, own).values);
    }
    return keep(evaluate(with_arguments(call, std::move(arguments)), 0, count).values);
  } catch (const MemoryLimitError&) {
    // What was loaded because it seemed to fit is not to blame.
    if (remedy.empty()) throw;
    fail_to_fit(*call, fmt::format("all {} values of a column or group", count), remedy);
  }
}

}  // namespace frazil
