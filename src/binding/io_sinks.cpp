#include "binding/io_sinks.h"

#include "binding/capsules.h"
#include "binding/host_file_system.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/sink.h"

namespace frazil::binding {
namespace {

#define FRAZIL_READ(name) keywords.read(#name, options.name)

PartitionBy partitions(const Keywords& keywords) {
  PartitionBy options{to_path(keywords["base_path"])};
  FRAZIL_READ(key);
  FRAZIL_READ(include_key);
  FRAZIL_READ(max_rows_per_file);
  FRAZIL_READ(approximate_bytes_per_file);
  FRAZIL_READ(mode);
  FRAZIL_READ(commit_id);
  FRAZIL_READ(schema_mode);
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
  TargetOptions options;
  FRAZIL_READ(mkdir);
  FRAZIL_READ(storage_options);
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

ParquetWriteOptions parquet_options(const Keywords& keywords) {
  ParquetWriteOptions options;
  FRAZIL_READ(compression);
  FRAZIL_READ(compression_level);
  FRAZIL_READ(statistics);
  FRAZIL_READ(row_group_size);
  FRAZIL_READ(data_page_size);
  FRAZIL_READ(metadata);
  FRAZIL_READ(omitted_statistics);
  FRAZIL_READ(bloom_filters);
  if (const nb::object given = keywords["arrow_schema"]; !given.is_none()) {
    const nb::object capsule = given.attr("__arrow_c_schema__")();
    options.arrow_schema = describe_arrow_schema(capsule_contents<ArrowSchema>(capsule));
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
  IpcWriteOptions options;
  FRAZIL_READ(compression);
  FRAZIL_READ(record_batch_size);
  FRAZIL_READ(string_views);
  return options;
}

TextCompression text_compression(const Keywords& keywords) {
  TextCompression options;
  FRAZIL_READ(compression);
  FRAZIL_READ(compression_level);
  FRAZIL_READ(check_extension);
  return options;
}

CsvWriteOptions csv_options(const Keywords& keywords) {
  CsvWriteOptions options{.compression = text_compression(keywords)};
  FRAZIL_READ(include_bom);
  FRAZIL_READ(include_header);
  FRAZIL_READ(separator);
  FRAZIL_READ(line_terminator);
  FRAZIL_READ(quote_char);
  FRAZIL_READ(quote_style);
  FRAZIL_READ(null_value);
  FRAZIL_READ(datetime_format);
  FRAZIL_READ(date_format);
  FRAZIL_READ(time_format);
  FRAZIL_READ(float_scientific);
  FRAZIL_READ(float_precision);
  FRAZIL_READ(decimal_comma);
  return options;
}

#undef FRAZIL_READ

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
    return parquet_format(parquet_options(keywords), metadata_of_file(keywords));
  if (format == "csv") return csv_format(csv_options(keywords));
  if (format == "ipc") return ipc_format(IpcLayout::File, ipc_options(keywords));
  if (format == "ipc_stream") return ipc_format(IpcLayout::Stream, ipc_options(keywords));
  if (format == "ndjson") return json_format(JsonLayout::Lines, text_compression(keywords));
  return json_format(JsonLayout::Array, {.check_extension = false});
}

ParquetWriteOptions to_parquet_options(const Keywords& keywords) {
  return parquet_options(keywords);
}

void bind_sinks(nb::module_& module) {
  module.def("sink", sink);
  bind_avro(module);
  bind_files(module);
  bind_table_writes(module);
}

}  // namespace frazil::binding
