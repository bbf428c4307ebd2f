// Infers each column's type from the sampled cells of all CSV files, and how each file spells the
// column's numbers and dates.
#pragma once

#include "frazil/io/csv/csv_file.h"

namespace frazil::csv {

struct InferredColumn {
  DataType type = Null;  // Null if there was no value.
  std::string doubt;     // Why it is text, though it has only numbers or dates; or else empty.
};

struct InferredColumns {
  std::vector<InferredColumn> columns;         // By the positions of `names`.
  std::vector<std::vector<CellStyle>> styles;  // By file and field.
};

InferredColumns infer_columns(std::span<const CsvFile> files, const Schema& names,
                              const Inspector& given);

}  // namespace frazil::csv
