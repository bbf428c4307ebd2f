// Which records of text files their types are inferred from. The choice depends on no setting,
// since each worker of a cluster must come to the same schema.
#pragma once

#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/text/text_dataset.h"

namespace frazil {

// A sample has at least this many records from the files' starts, and then its stretches.
inline constexpr size_t kSampledRecords = 20'000;

enum class InferenceScope : uint8_t { FirstRecords, Sample, AllRecords };

// `drops_misfits` says that a value which fits no type would be nulled or skipped, and not raise.
InferenceScope inference_scope(std::optional<size_t> infer_schema_length, bool drops_misfits,
                               const SchemaRules& rules);

// How many records a sample takes from the start of each file, however many others have given.
size_t records_from_each(size_t files);

// What is left of a file after its first records.
struct UnreadText {
  const TextBody* body = nullptr;  // Null if nothing is.
  size_t offset = 0;
};

struct Stretch {
  size_t file;
  Buffer bytes;  // An allocated buffer. It starts after a line feed, or else at a record.
  bool starts_at_record;
  bool reaches_end;

  std::string_view text() const { return {bytes.as<char>(), bytes.size()}; }
};

// Pieces spread evenly over the unread text, up to its very end, in order. Files that can only be
// decoded from their start give none.
std::vector<Stretch> read_stretches(std::span<const UnreadText> files);

}  // namespace frazil
