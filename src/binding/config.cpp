#include "frazil/context/config.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "binding/syntax.h"
#include "frazil/display/print_options.h"
#include "frazil/time/zone_database.h"

namespace frazil::binding {
namespace {

// Takes the keywords of Python's Config. What is missing goes back to its default.
void set_printing(nb::handle keywords) {
  const Options given = to_options(keywords);
  const auto read_limit = [&](const char* name, size_t& limit) {
    const auto value = given.get<int64_t>(name, static_cast<int64_t>(limit));
    limit = value < 0 ? PrintOptions::kNoLimit : static_cast<size_t>(value);
  };
  const auto alignment = [&](const char* name) {
    return static_cast<Alignment>(given.choice(name, {"LEFT", "CENTER", "RIGHT"}));
  };
  const auto flag = [&](const char* name) { return given.get<bool>(name, false); };

  PrintOptions options;
  read_limit("tbl_rows", options.rows);
  read_limit("tbl_cols", options.columns);
  read_limit("tbl_width_chars", options.width);
  read_limit("fmt_str_lengths", options.string_length);
  options.style = given.get<std::string>("tbl_formatting", options.style);
  options.rounded_corners = flag("rounded_corners");
  options.alignment = alignment("tbl_cell_alignment");
  if (given.has("tbl_cell_numeric_alignment")) {
    options.numeric_alignment = alignment("tbl_cell_numeric_alignment");
  }
  options.hide_names = flag("tbl_hide_column_names");
  options.hide_types = flag("tbl_hide_column_data_types");
  options.hide_type_separator = flag("tbl_hide_dtype_separator");
  options.hide_shape = flag("tbl_hide_dataframe_shape");
  options.inline_types = flag("tbl_column_data_type_inline");
  options.shape_below = flag("tbl_dataframe_shape_below");

  ValueFormat& values = options.values;
  read_limit("fmt_table_cell_list_len", values.list_items);
  if (given.has("float_precision")) values.float_precision = given.get<int64_t>("float_precision");
  values.full_floats = given.choice("fmt_float", {"mixed", "full"}) == 1;
  values.thousands_separator = given.get<std::string>("thousands_separator", "");
  values.decimal_separator = given.get<std::string>("decimal_separator", ".")[0];
  values.trim_decimal_zeros = flag("trim_decimal_zeros");
  if (options.style.starts_with("ASCII")) values.ellipsis = "...";
  set_print_options(std::move(options));
}

}  // namespace

void bind_config(nb::module_& module) {
  module.attr("__version__") = FRAZIL_VERSION;
  module.def("thread_pool_size", thread_pool_size);
  module.def("add_zone_folder", add_zone_folder);
  module.def("set_print_options", set_printing);
  nb::class_<Config>(module, "Config")
      .def_static("batch_rows", Config::batch_rows)
      .def_static("set_batch_rows", Config::set_batch_rows)
      .def_static("max_threads", Config::max_threads)
      .def_static("set_max_threads", Config::set_max_threads)
      .def_static("optimize", Config::optimize)
      .def_static("set_optimize", Config::set_optimize)
      .def_static("simd", Config::simd)
      .def_static("set_simd", Config::set_simd)
      .def_static("maintain_order", Config::maintain_order)
      .def_static("set_maintain_order", Config::set_maintain_order)
      .def_static("integer_overflow",
                  [] {
                    return std::array{"raise", "warn",
                                      "wrap"}[static_cast<size_t>(Config::integer_overflow())];
                  })
      .def_static("set_integer_overflow", Config::set_integer_overflow)
      .def_static("memory_limit", Config::memory_limit)
      .def_static("set_memory_limit", nb::overload_cast<size_t>(Config::set_memory_limit))
      .def_static("set_memory_limit", nb::overload_cast<std::string_view>(Config::set_memory_limit))
      .def_static("spill_directory", Config::spill_directory)
      .def_static("set_spill_directory", Config::set_spill_directory)
      .def_static("force_spill", Config::force_spill)
      .def_static("set_force_spill", Config::set_force_spill)
      .def_static("restore_defaults", Config::restore_defaults);
}

}  // namespace frazil::binding
