#include "binding/io_sinks.h"

#include "binding/capsules.h"
#include "binding/host_file_system.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/sink.h"

namespace frazil::binding {
namespace {

PartitionBy partitions(const Keywords& keywords) {
  PartitionBy options = read_fields(keywords, PartitionBy{to_path(keywords["base_path"])});
  keywords.read("key", options.key);
  if (nb::object provider = keywords["file_path_provider"]; !provider.is_none()) {
    options.file_path_provider = [provider = share(std::move(provider))](size_t index,
                                                                         const Table& keys) {
      const HeldGil gil;
      return to_path(call_python(*provider, index, DataFrame(keys)));
    };
  }
  return options;
}

TargetOptions target_options(const Keywords& keywords) {
  auto options = read_fields<TargetOptions>(keywords);
  if (nb::object callback = keywords["on_published"]; !callback.is_none()) {
    options.on_published = [callback =
                                share(std::move(callback))](const std::vector<WrittenFile>& files) {
      const HeldGil gil;
      nb::list written;
      for (const auto& [path, rows, bytes] : files)
        written.append(nb::make_tuple(from_path(path), rows, bytes));
      call_python(*callback, written);
    };
  }
  return options;
}

MetadataOfFile metadata_of_file(const Keywords& keywords) {
  nb::object function = keywords["metadata_of_file"];
  if (function.is_none()) return {};
  return [function = share(std::move(function))](const std::string& arrow_schema) {
    const HeldGil gil;
    std::map<std::string, std::string> pairs;
    if (!nb::try_cast(call_python(*function, arrow_schema), pairs)) {
      raise_python(PyExc_TypeError,
                   "the function given as `metadata` must return a dict of strings");
    }
    return pairs;
  };
}

IpcWriteOptions ipc_options(const Keywords& keywords) {
  auto options = read_fields<IpcWriteOptions>(keywords);
  keywords.read("string_views", options.string_views);
  return options;
}

// A lazy sink is not run, but returned as a query.
std::optional<LazyFrame> sink(const LazyFrame& rows, const std::string& format, nb::handle place,
                              nb::handle given, nb::handle how, bool lazy) {
  const Keywords keywords(given);
  const Target target = to_target(place, keywords);
  const auto output = to_format(format, keywords);
  const QueryOptions query = to_query_options(how);
  if (lazy) return lazy_sink(rows, target, output, query);
  const ReleasedGil released;
  write_rows(rows, target, output, query);
  return std::nullopt;
}

}  // namespace

Target to_target(nb::handle place, const Keywords& keywords) {
  if (PyCallable_Check(place.ptr()) != 0) {
    return Target::Write([write = share(nb::borrow(place))](std::string_view bytes) {
      const HeldGil gil;
      call_python(*write, nb::bytes(bytes.data(), bytes.size()));
    });
  }
  if (PyDict_Check(place.ptr())) return {partitions(Keywords(place)), target_options(keywords)};
  const Location location = to_location(place);
  TargetOptions options = target_options(keywords);
  options.host = location.host;
  return {location.path, std::move(options)};
}

std::shared_ptr<const OutputFormat> to_format(const std::string& format, const Keywords& keywords) {
  if (format == "parquet")
    return parquet_format(to_parquet_options(keywords), metadata_of_file(keywords));
  if (format == "csv") return csv_format(read_fields<CsvWriteOptions>(keywords));
  if (format == "ipc") return ipc_format(IpcLayout::File, ipc_options(keywords));
  if (format == "ipc_stream") return ipc_format(IpcLayout::Stream, ipc_options(keywords));
  if (format == "ndjson")
    return json_format(JsonLayout::Lines, read_fields<TextCompression>(keywords));
  return json_format(JsonLayout::Array, {.check_extension = false});
}

ParquetWriteOptions to_parquet_options(const Keywords& keywords) {
  auto options = read_fields<ParquetWriteOptions>(keywords);
  keywords.read("omitted_statistics", options.omitted_statistics);
  if (const nb::object given = keywords["arrow_schema"]; !given.is_none()) {
    const nb::object capsule = given.attr("__arrow_c_schema__")();
    options.arrow_schema = describe_arrow_schema(capsule_contents<ArrowSchema>(capsule));
  }
  return options;
}

void bind_sinks(nb::module_& module) {
  module.def("sink", sink);
  bind_avro(module);
  bind_files(module);
  bind_table_writes(module);
}

}  // namespace frazil::binding
