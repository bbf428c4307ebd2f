// The differences between two frames, made of joins, groups and sorts, which all spill:
//
//   change         id   column   left        right
//   column added        vat                  Float64
//   changed        3    price    10.5        11.0
//   removed        7             {"price":2}

#include "frazil/api/as_text.h"
#include "frazil/api/column_names.h"
#include "frazil/api/composed/steps.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/supertype.h"

namespace frazil::composed {
namespace {

// A key keeps its name, which errors show, unless one of the steps below has a column of that name.
std::string key_name(const std::string& key) {
  const bool is_taken = is_among(key, {"change", "column", "left", "right", "side", "found"});
  return is_taken ? scratch_name("key_" + key) : key;
}
std::string side_name(std::string_view side, size_t column) { return scratch_name(side, column); }

// A column that both sides have.
struct Pair {
  std::string name;
  DataType left;
  DataType right;

  // Types that have nothing in common are compared as text.
  DataType common() const {
    if (left == right || left.is_null()) return right;
    if (right.is_null()) return left;
    const bool are_alike = (left.is_numeric() && right.is_numeric()) || left.id() == right.id();
    if (!are_alike || left.has_categories()) return String;
    return supertype(left, right).value_or(String);
  }
  Expr comparable(const Expr& values, const DataType& own) const {
    const DataType type = common();
    if (own == type) return values;
    return type == String ? as_text(values, own) : Expr(make_exact_cast(values.node(), type));
  }
  // Numbers are compared as they are, since their common type may not hold them all.
  Expr differs(const Expr& first, const Expr& second) const {
    if (left.is_numeric() && right.is_numeric()) return first.ne_missing(second);
    return comparable(first, left).ne_missing(comparable(second, right));
  }
};

LazyFrame column_differences(const Schema& left, const Schema& right) {
  using Cells = std::vector<std::optional<std::string>>;
  Cells changes;
  Cells names;
  std::array<Cells, 2> types;
  const auto add = [&](const char* change, const std::string& name) {
    changes.emplace_back(change);
    names.emplace_back(name);
    for (const size_t side : {0, 1}) {
      const Schema& schema = side == 0 ? left : right;
      const std::optional<size_t> position = schema.find(name);
      types[side].push_back(position ? std::optional(schema[*position].type.to_string())
                                     : std::nullopt);
    }
  };
  for (const auto& [name, type] : left) {
    const std::optional<size_t> other = right.find(name);
    if (!other || right[*other].type != type) add(other ? "type changed" : "column removed", name);
  }
  for (const Field& field : right) {
    if (!left.find(field.name)) add("column added", field.name);
  }
  return DataFrame{Series("change", changes), Series("column", names), Series("left", types[0]),
                   Series("right", types[1])}
      .lazy();
}

// A row as a JSON object, from the columns that `side` names.
Expr row_text(std::string_view side, std::span<const Field> columns) {
  if (columns.empty()) return lit("{}");
  std::vector<IntoExpr> fields;
  for (const auto& [name, type] : columns)
    fields.emplace_back(without_bytes(exact(side_name(side, fields.size())), type).alias(name));
  return struct_(fields).struct_().json_encode();
}

Expr difference(const Expr& change, const Expr& column, const Expr& left, const Expr& right) {
  return struct_(
      {change.alias("change"), column.alias("column"), left.alias("left"), right.alias("right")});
}

// Rows count as often as they occur, in any order.
LazyFrame whole_row_differences(const LazyFrame& left, const LazyFrame& right,
                                std::span<const Pair> pairs) {
  const auto side = [&](const LazyFrame& rows, DataType Pair::* type, int64_t weight) {
    std::vector<Expr> columns;
    for (const Pair& pair : pairs) {
      columns.push_back(
          pair.comparable(exact(pair.name), pair.*type).alias(side_name("both", columns.size())));
    }
    columns.push_back(lit(Scalar(weight)).alias("surplus"));
    return rows.select(columns);
  };
  std::vector<Field> fields;
  std::vector<std::string> names;
  for (const Pair& pair : pairs) {
    names.push_back(side_name("both", fields.size()));
    fields.push_back({pair.name, pair.common()});
  }
  const Expr surplus = col("surplus");
  const Expr text = row_text("both", fields);
  const LazyFrame both = concat({side(left, &Pair::left, -1), side(right, &Pair::right, 1)});
  return both.group_by(exact(names))
      .agg(surplus.sum())
      .filter(surplus != 0)
      .sort(exact(names))
      .select({when(surplus > 0).then(lit("added")).otherwise(lit("removed")).alias("change"),
               when(surplus < 0).then(text).alias("left"),
               when(surplus > 0).then(text).alias("right"),
               int_ranges(0, surplus.abs()).alias("copies")})
      .explode("copies")
      .drop("copies");
}

LazyFrame keyed_differences(const LazyFrame& left, const LazyFrame& right,
                            std::span<const Pair> keys, std::span<const Pair> pairs) {
  std::vector<std::string> key_names;
  for (const Pair& key : keys) key_names.push_back(key_name(key.name));
  struct Side {
    LazyFrame rows;
    Schema others;  // Its columns but for the keys.
  };
  const auto side = [&](const LazyFrame& rows, std::string_view name, DataType Pair::* type) {
    std::vector<Expr> columns;
    for (const Pair& key : keys)
      columns.push_back(key.comparable(exact(key.name), key.*type).alias(key_name(key.name)));
    Schema others;
    for (const Field& field : rows.collect_schema()) {
      if (std::ranges::count(keys, field.name, &Pair::name) > 0) continue;
      columns.push_back(exact(field.name).alias(side_name(name, others.size())));
      others.add(field);
    }
    return Side{rows.select(columns), std::move(others)};
  };
  const Side first = side(left, "left", &Pair::left);
  const Side second = side(right, "right", &Pair::right);

  const Expr null = lit(Scalar::null(String));
  const Expr is_added = col("side") == "right_only";
  const Expr is_removed = col("side") == "left_only";
  std::vector<IntoExpr> tests{is_added | is_removed};
  std::vector<IntoExpr> found{
      when(is_added)
          .then(difference(lit("added"), null, null,
                           row_text("right", {second.others.begin(), second.others.end()})))
          .when(is_removed)
          .then(difference(lit("removed"), null,
                           row_text("left", {first.others.begin(), first.others.end()}), null))};
  for (const Pair& pair : pairs) {
    const Expr old = exact(side_name("left", first.others.index_of(pair.name)));
    const Expr now = exact(side_name("right", second.others.index_of(pair.name)));
    tests.emplace_back(pair.differs(old, now));
    found.emplace_back(when(~tests[0] & tests.back())
                           .then(difference(lit("changed"), lit(pair.name), as_text(old, pair.left),
                                            as_text(now, pair.right))));
  }
  std::vector<Expr> results = exact(key_names);
  results.push_back(list(found).list().drop_nulls().alias("found"));
  return first.rows
      .join(second.rows, {.on = exact(key_names),
                          .how = "full",
                          .validate = "1:1",
                          .nulls_equal = true,
                          .coalesce = true,
                          .indicator = "side"})
      .filter(any_horizontal(tests))
      .select(results)
      .sort(exact(key_names))
      .explode("found")
      .unnest("found");
}

}  // namespace

StepPtr compare(const StepPtr& left, const StepPtr& right, const std::vector<std::string>& on) {
  const Schema first = query_schema(left);
  const Schema second = query_schema(right);
  std::vector<Pair> keys;
  for (const std::string& name : on) {
    if (std::ranges::count(on, name) > 1) fail<DuplicateError>("the key '{}' is given twice", name);
    keys.push_back({name, first[first.index_of(name)].type, second[second.index_of(name)].type});
  }
  std::vector<Pair> pairs;
  for (const auto& [name, type] : first) {
    const std::optional<size_t> other = second.find(name);
    if (other && !is_among(name, on)) pairs.push_back({name, type, second[*other].type});
  }

  std::vector<LazyFrame> parts{column_differences(first, second)};
  const LazyFrame old = LazyFrame::from_plan(left);
  const LazyFrame now = LazyFrame::from_plan(right);
  if (!keys.empty()) {
    parts.push_back(keyed_differences(old, now, keys, pairs));
  } else if (!pairs.empty()) {
    parts.push_back(whole_row_differences(old, now, pairs));
  }

  // A key keeps its name, and the result's own columns give way.
  const auto own = [&](std::string name) {
    const Expr column = col(name);
    while (is_among(name, on)) name.insert(0, "_");
    return column.alias(name);
  };
  std::vector<Expr> results{own("change")};
  for (const std::string& key : on) results.push_back(exact(key_name(key)).alias(key));
  for (const char* name : {"column", "left", "right"}) results.push_back(own(name));
  return concat(parts, "diagonal").select(results).plan();
}

}  // namespace frazil::composed
