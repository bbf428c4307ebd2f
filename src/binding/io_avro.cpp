// Avro's records, to and from the blocks of a file.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding/gil.h"
#include "binding/io_sinks.h"
#include "binding/types.h"
#include "frazil/api/data_frame.h"
#include "frazil/io/avro/records.h"

namespace frazil::binding {
namespace {

AvroEncoding to_avro_encoding(nb::handle given) {
  AvroEncoding encoding{static_cast<AvroEncoding::Kind>(nb::cast<int>(given.attr("kind"))),
                        nb::cast<size_t>(given.attr("size")),
                        nb::cast<std::vector<std::string>>(given.attr("symbols"))};
  for (const nb::handle part : given.attr("parts"))
    encoding.parts.push_back(to_avro_encoding(part));
  return encoding;
}

DataFrame decode_blocks(nb::handle encoding, nb::handle dtype, const nb::list& given) {
  std::vector<AvroBlock> blocks;
  for (const nb::handle block : given) {
    const auto bytes = nb::cast<nb::bytes>(block[1]);
    blocks.push_back({nb::cast<size_t>(block[0]), {bytes.c_str(), bytes.size()}});
  }
  const AvroEncoding own = to_avro_encoding(encoding);
  const DataType type = to_data_type(dtype);
  const ReleasedGil released;
  return DataFrame(decode_avro(own, type, blocks));
}

nb::list encode_blocks(const DataFrame& frame) {
  const auto encoded = without_gil([&] { return encode_avro(frame.table()); });
  nb::list blocks;
  for (const auto& [records, bytes] : encoded)
    blocks.append(nb::make_tuple(records, nb::bytes(bytes.as<char>(), bytes.size())));
  return blocks;
}

}  // namespace

void bind_avro(nb::module_& module) {
  module.def("decode_avro", decode_blocks);
  module.def("encode_avro", encode_blocks);
}

}  // namespace frazil::binding
