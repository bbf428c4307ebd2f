#include "frazil/api/concat.h"

#include "frazil/api/column_names.h"
#include "frazil/base/check.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

void check_arguments(size_t count, std::string_view how) {
  if (count == 0) fail<ArgumentError>("cannot concat an empty list");
  static_cast<void>(Options{{"how", how}}.choice(
      "how",
      {"vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal",
       "horizontal_extend", "align", "align_full", "align_inner", "align_left", "align_right"}));
}

LazyFrame align(const std::vector<LazyFrame>& frames, const std::string& join_kind) {
  std::vector<std::string> names = frames[0].collect_schema().names();
  for (const LazyFrame& frame : frames) {
    const Schema schema = frame.collect_schema();
    std::erase_if(names, [&](const std::string& name) { return !schema.find(name); });
  }
  if (names.empty()) {
    fail<InvalidOperationError>("aligning frames needs at least one column that they all have");
  }
  std::vector<ExprPtr> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back(make_column(name));

  Schema seen;
  std::vector<ExprPtr> columns;
  for (const LazyFrame& frame : frames) {
    for (const Field& field : frame.collect_schema()) {
      if (seen.find(field.name)) continue;
      seen.add(field);
      columns.push_back(make_column(field.name));
    }
  }
  LazyFrame joined = frames[0];
  for (const LazyFrame& frame : std::span(frames).subspan(1)) {
    joined = joined.join(
        frame, {.on = keys, .how = join_kind, .coalesce = true, .maintain_order = "right_left"});
  }
  return joined.sort(keys).select(columns);
}

}  // namespace

LazyFrame concat(const std::vector<LazyFrame>& frames, std::string_view how) {
  check_arguments(frames.size(), how);
  if (frames.size() == 1) return frames[0];
  if (how == "align") return align(frames, "full");
  if (how.starts_with("align_")) return align(frames, std::string(how.substr(how.find('_') + 1)));
  std::vector<StepPtr> inputs;
  inputs.reserve(frames.size());
  for (const LazyFrame& frame : frames) inputs.push_back(frame.plan());
  return LazyFrame::from_plan(make_step("concat", std::move(inputs), {{"how", how}}));
}

DataFrame concat(const std::vector<DataFrame>& frames, std::string_view how) {
  check_arguments(frames.size(), how);
  const auto like_first = [&](const DataFrame& frame) {
    return frame.schema() == frames[0].schema();
  };
  if (!how.starts_with("vertical") || !std::ranges::all_of(frames, like_first)) {
    std::vector<LazyFrame> queries;
    queries.reserve(frames.size());
    for (const DataFrame& frame : frames) queries.push_back(frame.lazy());
    return concat(queries, how).collect();
  }
  // Frames of one schema share their pieces, so that nothing is copied.
  size_t height = 0;
  for (const DataFrame& frame : frames) height += frame.height();
  std::vector<Series> columns;
  for (int64_t i = 0; i < static_cast<int64_t>(frames[0].width()); ++i) {
    std::vector<Series> parts;
    parts.reserve(frames.size());
    for (const DataFrame& frame : frames) parts.push_back(frame.to_series(i));
    columns.push_back(concat(parts));
  }
  return DataFrame(columns, height);
}

std::vector<LazyFrame> align_frames(const std::vector<LazyFrame>& frames,
                                    const std::vector<std::string>& on, const std::string& how,
                                    const KeyFlags& descending) {
  std::optional<LazyFrame> joined;
  std::vector<std::vector<Expr>> own_columns;
  size_t renamed = 0;
  for (const LazyFrame& frame : frames) {
    std::vector<Expr> kept_apart;
    own_columns.emplace_back();
    for (const std::string& name : frame.collect_schema().names()) {
      const std::string shared = is_among(name, on) ? name : scratch_name("aligned", renamed++);
      kept_apart.push_back(exact(name).alias(shared));
      own_columns.back().push_back(exact(shared).alias(name));
    }
    const JoinOptions options{.on = exact(on), .how = how, .nulls_equal = true, .coalesce = true};
    joined = joined ? joined->join(frame.select(kept_apart), options) : frame.select(kept_apart);
  }
  if (!joined) return {};
  const LazyFrame sorted = joined->sort(exact(on), {.descending = descending}).cache();
  std::vector<LazyFrame> aligned;
  aligned.reserve(frames.size());
  for (const std::vector<Expr>& columns : own_columns) aligned.push_back(sorted.select(columns));
  return aligned;
}

std::vector<DataFrame> collect_all(const std::vector<LazyFrame>& queries,
                                   const QueryOptions& options) {
  std::vector<StepPtr> plans;
  plans.reserve(queries.size());
  for (const LazyFrame& query : queries) plans.push_back(query.plan());
  std::vector<DataFrame> frames;
  for (Table& table : run_queries(std::move(plans), options)) frames.emplace_back(std::move(table));
  return frames;
}

Series concat(const std::vector<Series>& series) {
  if (series.empty()) fail<ArgumentError>("cannot concat an empty list");
  const Series& first = series[0];
  std::vector<Column> pieces;
  for (const Series& part : series) {
    const Series conformed = part.dtype() == first.dtype() ? part : first.head(0).append(part);
    pieces.insert(pieces.end(), conformed.values().pieces().begin(),
                  conformed.values().pieces().end());
  }
  return {first.name(), PiecedColumn(first.dtype(), std::move(pieces))};
}

}  // namespace frazil
