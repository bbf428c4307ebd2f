// Chooses the records of text files from which types are inferred. The choice depends on no
// setting, since every worker of a cluster must infer the same schema.
#pragma once

#include "frazil/io/scan/unite_schemas.h"
#include "frazil/io/text/text_dataset.h"

namespace frazil {

// A sample has at least this many records from the files' starts, plus some stretches: byte ranges
// from further on.
inline constexpr size_t kSampledRecords = 20'000;

enum class InferenceScope : uint8_t { FirstRecords, Sample, AllRecords };

// `drops_misfits` says that a value which does not fit its type would become null or be skipped,
// rather than raise.
InferenceScope inference_scope(std::optional<size_t> infer_schema_length, bool drops_misfits,
                               const SchemaRules& rules);

// The least number of records that a sample takes from the start of each file.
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

// Byte ranges spread evenly over the unread text, up to its very end, in order. Compressed and
// transcoded files cannot be entered in the middle, so they give none.
std::vector<Stretch> read_stretches(std::span<const UnreadText> files);

}  // namespace frazil
