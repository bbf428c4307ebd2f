// A LazyFrame is bound as `_core.Plan`. `Plan.step` makes any step; the other methods are those
// that check their arguments, or are made from several steps.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding/option_kinds.h"
#include "binding/syntax.h"
#include "binding/types.h"
#include "frazil/api/concat.h"
#include "frazil/api/data_frame.h"

namespace frazil::binding {
namespace {

LazyFrame step(const LazyFrame& self, std::string name, nb::handle options,
               const nb::args& others) {
  std::vector<StepPtr> inputs{self.plan()};
  for (const nb::handle other : others) inputs.push_back(nb::cast<const LazyFrame&>(other).plan());
  Options given = to_step_options(options, name);
  return LazyFrame::from_plan(make_step(std::move(name), std::move(inputs), std::move(given)));
}

LazyFrame join(const LazyFrame& self, const LazyFrame& other, nb::handle keywords) {
  return LazyFrame::from_plan(make_join(self.plan(), other.plan(), to_options(keywords)));
}

template <typename Result>
auto running(Result (LazyFrame::*method)(const QueryOptions&) const) {
  return [method](const LazyFrame& self, nb::handle how) {
    const QueryOptions options = to_query_options(how);
    const ReleasedGil released;
    return (self.*method)(options);
  };
}

nb::dict collect_schema(const LazyFrame& self) {
  return from_schema(without_gil([&] { return self.collect_schema(); }));
}

}  // namespace

void bind_lazy_frame(nb::module_& module) {
  using Plan = const LazyFrame&;
  nb::class_<LazyFrame>(module, "Plan")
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
          "check",
          [](Plan self, nb::handle nodes, const std::string& on_fail,
             const std::optional<Rejects>& rejects) {
            return self.check(to_nodes(nodes), {on_fail, rejects});
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("collect", running(&LazyFrame::collect))
      .def("profile", running(&LazyFrame::profile))
      .def("analyze", running(&LazyFrame::analyze))
      .def(
          "explain", [](Plan self, bool optimize) { return self.explain(interruptible(optimize)); },
          WithoutGil())
      .def("collect_checking",
           [](Plan self, nb::handle how, nb::handle check) {
             QueryOptions options = to_query_options(how);
             options.check_interrupt = [check] {
               const HeldGil gil;
               call_python(check);
             };
             if (options.progress.index() == 0) options.progress = false;
             const ReleasedGil released;
             return self.collect(options);
           })
      .def("clear", &LazyFrame::clear, WithoutGil())
      .def("collect_schema", collect_schema);
}

}  // namespace frazil::binding
