// A LazyFrame is bound as `_core.Plan`. `Plan.step` makes any step; the other methods are those
// that check their arguments, or are made from several steps.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding/syntax.h"
#include "binding/types.h"
#include "frazil/api/concat.h"
#include "frazil/api/scan.h"

namespace frazil::binding {
namespace {

LazyFrame step(const LazyFrame& self, std::string name, nb::handle options,
               const nb::args& others) {
  std::vector<StepPtr> inputs{self.plan()};
  for (const nb::handle other : others) inputs.push_back(nb::cast<const LazyFrame&>(other).plan());
  return LazyFrame::from_plan(make_step(std::move(name), std::move(inputs), to_options(options)));
}

LazyFrame join(const LazyFrame& self, const LazyFrame& other, nb::handle keywords) {
  const Options options = to_options(keywords);
  const auto text = [&](const char* name) { return options.get<std::string>(name); };
  JoinOptions settings{.on = options.list<ExprPtr>("on"),
                       .how = text("how"),
                       .left_on = options.list<ExprPtr>("left_on"),
                       .right_on = options.list<ExprPtr>("right_on"),
                       .suffix = text("suffix"),
                       .validate = text("validate"),
                       .nulls_equal = options.get<bool>("nulls_equal"),
                       .maintain_order = options.get<std::string>("maintain_order", "none"),
                       .build_side = text("build_side")};
  if (options.has("coalesce")) settings.coalesce = options.get<bool>("coalesce");
  return self.join(other, settings);
}

LazyFrame scan(const std::vector<std::filesystem::path>& paths, bool glob, bool use_statistics,
               nb::handle schema, std::string missing_columns, std::string extra_columns) {
  ParquetScanOptions options{.glob = glob,
                             .use_statistics = use_statistics,
                             .missing_columns = std::move(missing_columns),
                             .extra_columns = std::move(extra_columns)};
  if (!schema.is_none()) options.schema = to_schema(schema);
  return scan_parquet(paths, options);
}

void sink_parquet(const LazyFrame& self, const std::filesystem::path& path, nb::handle keywords,
                  bool optimize) {
  const Options options = to_options(keywords);
  const auto size = [&](const std::string& name) -> std::optional<size_t> {
    if (!options.has(name)) return std::nullopt;
    const auto value = options.get<int64_t>(name);
    if (value < 0) raise_python(PyExc_ValueError, "`" + name + "` cannot be negative");
    return value;
  };
  ParquetWriteOptions settings{.compression = options.get<std::string>("compression"),
                               .statistics = options.get<bool>("statistics"),
                               .row_group_size = size("row_group_size"),
                               .data_page_size = size("data_page_size"),
                               .mkdir = options.get<bool>("mkdir")};
  if (options.has("compression_level")) {
    settings.compression_level = static_cast<int>(
        std::clamp<int64_t>(options.get<int64_t>("compression_level"), INT32_MIN, INT32_MAX));
  }
  const nb::gil_scoped_release released;
  self.sink_parquet(path, settings, interruptible(optimize));
}

nb::dict collect_schema(const LazyFrame& self) {
  const Schema schema = [&] {
    const nb::gil_scoped_release released;
    return self.collect_schema();
  }();
  return from_schema(schema);
}

}  // namespace

void bind_lazy_frame(nb::module_& module) {
  using Plan = const LazyFrame&;
  nb::class_<LazyFrame>(module, "Plan")
      .def_static("scan_parquet", scan, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg(), nb::arg())
      .def_static("concat", [](const std::vector<LazyFrame>& frames,
                               std::string_view how) { return concat(frames, how); })
      .def("step", step)
      .def("join", join)
      .def("with_row_index", [](Plan self, const std::string& name,
                                int64_t offset) { return self.with_row_index(name, offset); })
      .def("remove", [](Plan self, nb::handle nodes) { return self.remove(to_nodes(nodes)); })
      .def("drop_nulls",
           [](Plan self, nb::handle nodes) { return self.drop_nulls(to_nodes(nodes)); })
      .def("tail", [](Plan self, size_t count) { return self.tail(count); })
      .def("select_names",
           [](Plan self, nb::handle nodes) {
             return ExprList(to_nodes(nodes)).names_in(self.collect_schema());
           })

      .def(
          "collect", [](Plan self, bool optimize) { return self.collect(interruptible(optimize)); },
          WithoutGil())
      .def(
          "explain", [](Plan self, bool optimize) { return self.explain(interruptible(optimize)); },
          WithoutGil())
      .def("collect_schema", collect_schema)
      .def("sink_parquet", sink_parquet);
}

}  // namespace frazil::binding
