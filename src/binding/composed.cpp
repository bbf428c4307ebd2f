// The frame methods that are made of several steps, and groups.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/syntax.h"
#include "binding/types.h"
#include "frazil/api/concat.h"
#include "frazil/column/gather.h"

namespace frazil::binding {
namespace {

using Plan = const LazyFrame&;
using Frame = const DataFrame&;
using Groups = const LazyGroupBy&;

std::optional<ExprList> columns_in(const Options& options, const char* name) {
  return options.has(name) ? std::optional(ExprList(options.list<ExprPtr>(name))) : std::nullopt;
}

LazyFrame reduce(Plan self, const std::string& function, nb::handle options,
                 const std::vector<Expr>& arguments) {
  return self.reduce(function, to_options(options), arguments);
}

UnpivotOptions unpivot_options(nb::handle keywords) {
  const Options options = to_options(keywords);
  return {.on = columns_in(options, "on"),
          .index = options.list<ExprPtr>("index"),
          .variable_name = options.get<std::string>("variable_name", "variable"),
          .value_name = options.get<std::string>("value_name", "value")};
}

LazyFrame update(Plan self, Plan other, nb::handle keywords) {
  const Options options = to_options(keywords);
  return self.update(other, {.on = options.list<std::string>("on"),
                             .how = options.get<std::string>("how"),
                             .left_on = options.list<std::string>("left_on"),
                             .right_on = options.list<std::string>("right_on"),
                             .include_nulls = options.get<bool>("include_nulls"),
                             .maintain_order = options.get<std::string>("maintain_order", "none")});
}

// `rules` has a dict of ColumnMatch's members for each column of the schema.
LazyFrame match_to_schema(Plan self, nb::handle schema, const nb::dict& rules,
                          bool ignore_columns) {
  MatchOptions options{.ignore_columns = ignore_columns};
  for (const auto [name, keywords] : rules) {
    const Options given = to_options(keywords);
    ColumnMatch& match = options.by_column[nb::cast<std::string>(name)];
    if (given.has("if_missing")) match.if_missing = Expr(given.get<ExprPtr>("if_missing"));
    match.insert_fields = given.get<bool>("insert_fields");
    match.ignore_fields = given.get<bool>("ignore_fields");
    match.upcast_integers = given.get<bool>("upcast_integers");
    match.upcast_floats = given.get<bool>("upcast_floats");
  }
  return self.match_to_schema(to_schema(schema), options);
}

LazyFrame sample(Plan self, nb::handle keywords) {
  const Options given = to_options(keywords);
  SampleOptions options{given.get<bool>("with_replacement"), given.get<bool>("shuffle")};
  if (given.has("seed")) options.seed = given.get<int64_t>("seed");
  if (given.has("fraction")) return self.sample_fraction(given.get<double>("fraction"), options);
  return self.sample(given.get<int64_t>("n"), options);
}

PivotOptions pivot_options(nb::handle keywords) {
  const Options given = to_options(keywords);
  PivotOptions options{.index = columns_in(given, "index"),
                       .values = columns_in(given, "values"),
                       .maintain_order = given.get<bool>("maintain_order"),
                       .sort_columns = given.get<bool>("sort_columns", false),
                       .separator = given.get<std::string>("separator"),
                       .combine_names = given.get<bool>("combine_names")};
  if (given.has("aggregate")) options.aggregate_function = Expr(given.get<ExprPtr>("aggregate"));
  return options;
}

DataFrame pivot(Frame self, const std::vector<Expr>& on, nb::handle keywords,
                const std::optional<DataFrame>& on_columns) {
  const PivotOptions options = pivot_options(keywords);
  const ReleasedGil released;
  return self.pivot(on, options, on_columns);
}

DataFrame unstack(Frame self, size_t step, bool is_vertical, const std::vector<Series>& fills) {
  std::vector<Scalar> values;
  values.reserve(fills.size());
  for (const Series& fill : fills) values.push_back(fill[0]);
  return self.unstack(step, is_vertical, values);
}

// The rows group by group, and where each group starts and the last ends. Unlike split(), it makes
// no frame for each group.
std::pair<DataFrame, std::vector<int64_t>> in_groups(Frame self, const Series& row_numbers) {
  const Column lists = compact(row_numbers.values().contiguous());
  return {self.gather(Series("", lists.elements())),
          {lists.offsets(), lists.offsets() + lists.size() + 1}};
}

}  // namespace

void bind_composed(nb::module_& module) {
  using Exprs = const std::vector<Expr>&;
  using Text = const std::string&;
  using OptionalText = const std::optional<std::string>&;
  const auto none = nb::arg().none();

  module.def("align_frames",
             [](const std::vector<LazyFrame>& frames, const std::vector<std::string>& on, Text how,
                const std::vector<bool>& descending) {
               return align_frames(frames, on, how, descending);
             });

  module.def(
      "collect_all",
      [](const std::vector<LazyFrame>& queries, bool optimize) {
        return collect_all(queries, interruptible(optimize));
      },
      WithoutGil());

  nb::class_<LazyGroupBy>(module, "Groups")
      .def("having", [](Groups self, Exprs predicates) { return self.having(predicates); })
      .def("agg", [](Groups self, Exprs aggregations) { return self.agg(aggregations); })
      .def("of", &LazyGroupBy::of)
      .def("head", &LazyGroupBy::head)
      .def("tail", &LazyGroupBy::tail)
      .def("row_numbers", &LazyGroupBy::row_numbers);

  nb::borrow<nb::class_<LazyFrame>>(nb::type<LazyFrame>())
      .def("group_by",
           [](Plan self, Exprs keys, bool ordered) { return self.group_by(keys, ordered); })
      .def("group_by_step",
           [](Plan self, Text step, nb::handle options) {
             return LazyGroupBy(self.plan(), step, to_options(options));
           })
      .def("reduce", reduce)
      .def("fill_null", [](Plan self, const Expr& value,
                           bool supertype) { return self.fill_null(value, supertype); })
      .def("fill_nan", [](Plan self, const Expr& value) { return self.fill_nan(value); })
      .def("drop_nans", [](Plan self, Exprs subset) { return self.drop_nans(subset); })
      .def("gather_every",
           [](Plan self, size_t step, size_t offset) { return self.gather_every(step, offset); })
      .def("gather", &LazyFrame::gather)
      .def(
          "unnest",
          [](Plan self, Exprs columns, OptionalText separator, bool recursive) {
            return self.unnest(columns, separator, recursive);
          },
          nb::arg(), none, nb::arg())
      .def(
          "summary", [](Plan self) { return self.summary(); }, WithoutGil())
      .def(
          "compare",
          [](Plan self, Plan other, const std::vector<std::string>& on) {
            return self.compare(other, on);
          },
          WithoutGil())
      .def("sample", sample)
      .def("to_string", &LazyFrame::to_string, WithoutGil())
      .def("unpivot",
           [](Plan self, nb::handle keywords) { return self.unpivot(unpivot_options(keywords)); })
      .def("update", update)
      .def("match_to_schema", match_to_schema)
      .def("pivot",
           [](Plan self, Exprs on, nb::handle keywords, Frame on_columns) {
             return self.pivot(on, on_columns, pivot_options(keywords));
           })
      .def(
          "describe",
          [](Plan self, const std::vector<double>& percentiles, Text interpolation) {
            return self.describe({percentiles, interpolation});
          },
          WithoutGil());

  nb::borrow<nb::class_<DataFrame>>(nb::type<DataFrame>())
      .def("pivot", pivot, nb::arg(), nb::arg(), none)
      .def("unpivot",
           [](Frame self, nb::handle keywords) {
             const UnpivotOptions options = unpivot_options(keywords);
             const ReleasedGil released;
             return self.unpivot(options);
           })
      .def("hash_rows", &DataFrame::hash_rows, WithoutGil())
      .def("split", &DataFrame::split, WithoutGil())
      .def("in_groups", in_groups, WithoutGil())
      .def(
          "to_dummies",
          [](Frame self, Exprs columns, Text separator, bool drop_first, bool drop_nulls) {
            return self.to_dummies({columns, separator, drop_first, drop_nulls});
          },
          WithoutGil())
      .def(
          "transpose",
          [](Frame self, OptionalText header,
             const std::optional<std::vector<std::string>>& names) {
            return self.transpose({header, names});
          },
          none, none, WithoutGil())
      .def("unstack", unstack, WithoutGil())
      .def("is_duplicated", &DataFrame::is_duplicated, WithoutGil())
      .def(
          "is_sorted",
          [](Frame self, Exprs by, const std::vector<bool>& descending,
             const std::vector<bool>& nulls_last) {
            return self.is_sorted(by, {descending, nulls_last});
          },
          WithoutGil());
}

}  // namespace frazil::binding
