// The engine's part of a write to a Delta, Iceberg or database table.

#include <nanobind/stl/pair.h>

#include "binding/host_file_system.h"
#include "binding/io_sinks.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/lazy_frame.h"
#include "frazil/expr/expand.h"
#include "frazil/io/sink/spool.h"
#include "frazil/io/sink/table_files.h"

namespace frazil::binding {
namespace {

nb::object to_python(const LeafSummary& leaf) {
  const auto bytes = [](const std::string& text) { return nb::bytes(text.data(), text.size()); };
  nb::object bounds = nb::none();
  if (leaf.bounds) bounds = nb::make_tuple(bytes(leaf.bounds->first), bytes(leaf.bounds->second));
  return nb::make_tuple(leaf.entries, leaf.nulls, leaf.bytes, bounds);
}

nb::list write_table_files(const LazyFrame& rows, nb::handle given, nb::handle how) {
  const Keywords keywords(given);
  TableFileOptions options{.parquet = to_parquet_options(keywords)};
  keywords.read("key_count", options.key_count);
  keywords.read("target_bytes", options.target_bytes);
  keywords.read("storage_options", options.storage_options);
  options.place_file = [place = share(keywords["place_file"])](const Table& keys) {
    const HeldGil gil;
    auto [path, host] = to_location(call_python(*place, DataFrame(keys)));
    return TableFileOptions::Place{std::move(path), std::move(host)};
  };
  std::vector<TableFile> files;
  options.on_finished = [&](std::vector<TableFile> finished) { files = std::move(finished); };
  const QueryOptions query = to_query_options(how);
  const auto sink = table_files_sink(std::move(options));
  without_gil([&] { run_query_into(rows.plan(), *sink, query); });

  nb::list described;
  for (const TableFile& file : files) {
    nb::list leaves;
    for (const LeafSummary& leaf : file.leaves) leaves.append(to_python(leaf));
    described.append(nb::make_tuple(file.rows, file.bytes, leaves));
  }
  return described;
}

std::pair<LazyFrame, size_t> spool(const LazyFrame& rows, nb::handle how) {
  const QueryOptions query = to_query_options(how);
  std::shared_ptr<const Source> spooled;
  size_t height = 0;
  const auto sink = spool_sink([&](std::shared_ptr<const Source> source, size_t count) {
    spooled = std::move(source);
    height = count;
  });
  without_gil([&] { run_query_into(rows.plan(), *sink, query); });
  return {LazyFrame::from_plan(make_scan(std::move(spooled))), height};
}

// None past the last part. Parts are as small as the memory limit of the spooling query asked for.
std::optional<DataFrame> spooled_part(const LazyFrame& spooled, size_t index,
                                      const std::vector<std::string>& names) {
  const auto dataset = spooled.plan()->source->open();
  if (index >= dataset->morsel_count()) return std::nullopt;
  Schema schema;
  std::vector<size_t> columns;
  for (const std::string& name : names) {
    columns.push_back(dataset->schema().index_of(name));
    schema.add(dataset->schema()[columns.back()]);
  }
  const auto reader = dataset->open(index, columns);
  Batch batch{reader->advance(SIZE_MAX), {}};
  for (const size_t column : columns) batch.columns.push_back(reader->read(column, nullptr));
  return DataFrame(Table::from_batches(schema, {&batch, 1}));
}

}  // namespace

void bind_table_writes(nb::module_& module) {
  module.def("write_table_files", write_table_files);
  module.def(
      "remove_file",
      [](const std::string& path, const StorageOptions& options) {
        file_system_for(path, options)->remove(path);
      },
      WithoutGil());
  module.def("spool", spool);
  module.def("spooled_part", spooled_part, WithoutGil());
  module.def("expand_selectors", [](const Expr& expression, nb::handle schema) {
    const std::vector<ExprPtr> nodes = expand_selectors(expression.node(), to_schema(schema));
    return std::vector<Expr>(nodes.begin(), nodes.end());
  });
}

}  // namespace frazil::binding
