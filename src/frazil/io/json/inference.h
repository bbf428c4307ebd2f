// Opens JSON files, and looks at the records that their schema is inferred from.
#pragma once

#include "frazil/io/formats.h"
#include "frazil/io/json/records.h"
#include "frazil/io/json/shape.h"
#include "frazil/io/text/sampling.h"

namespace frazil::json {

struct JsonFile {
  TextBody body;
  Framing framing;
};

struct InspectedFiles {
  std::vector<JsonFile> files;
  Shape shape;  // Of the valid objects. Bad records are for the reader to report.
  bool has_records = false;
  bool saw_all_records = true;
  size_t inferred_files = 0;  // Later files were not sampled.
};

// With InferenceScope::FirstRecords, it samples `rows` records in all, or if `from_each`, that many
// from each file.
InspectedFiles inspect_files(std::span<const ScanFile> sources, JsonLayout layout,
                             const std::optional<std::string>& encoding, InferenceScope scope,
                             size_t rows, bool from_each);

}  // namespace frazil::json
