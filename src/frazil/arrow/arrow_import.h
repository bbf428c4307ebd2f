// Takes types and data from other libraries through the Arrow C interface.
//
// Values, strings and 64-bit offsets are borrowed where their layout is ours; the rest is
// converted. A schema is only read. An array or stream is taken over, and released even on an
// error.
#pragma once

#include "frazil/arrow/arrow_abi.h"
#include "frazil/base/export.h"
#include "frazil/column/table.h"

namespace frazil {

// Throws ComputeError for an Arrow type that has no counterpart.
FRAZIL_EXPORT Field import_field(const ArrowSchema& schema);
FRAZIL_EXPORT Schema import_schema(const ArrowSchema& schema);  // Of a struct.

FRAZIL_EXPORT Column import_column(const ArrowSchema& schema, ArrowArray* array);  // Flat.

FRAZIL_EXPORT Table import_table(ArrowArrayStream* stream);  // Of structs.

struct NamedPieces {
  std::string name;
  PiecedColumn column;
};
FRAZIL_EXPORT NamedPieces import_pieces(ArrowArrayStream* stream);

// What a temporal value of this Arrow format is multiplied by, to be in its imported type's unit.
FRAZIL_EXPORT int64_t arrow_unit_factor(std::string_view format);

// Stored labels as a flat column of `type`. Throws ComputeError for one that an Enum lacks.
FRAZIL_EXPORT Column encode_labels(const Column& labels, const DataType& type);

}  // namespace frazil
