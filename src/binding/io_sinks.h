// A sink's target and format, from Python's arguments.
#pragma once

#include "binding/io_keywords.h"
#include "frazil/io/formats.h"

namespace frazil::binding {

// `place` is a location as to_location() takes it, a function that takes bytes, or a dict of
// PartitionBy's keywords.
Target to_target(nb::handle place, const Keywords& keywords);
std::shared_ptr<const OutputFormat> to_format(const std::string& format, const Keywords& keywords);
ParquetWriteOptions to_parquet_options(const Keywords& keywords);

void bind_avro(nb::module_& module);
void bind_files(nb::module_& module);
void bind_table_writes(nb::module_& module);

}  // namespace frazil::binding
