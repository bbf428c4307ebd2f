// Hands types and data to other libraries through the Arrow C interface. The receiver owns what is
// written to `out`, and may release it on any thread. Values and strings are shared, not copied.
#pragma once

#include <functional>

#include "frazil/arrow/arrow_abi.h"
#include "frazil/base/export.h"
#include "frazil/column/table.h"

namespace frazil {

// Every Arrow library reads strings with offsets, but those are copies.
enum class StringLayout : uint8_t { Views, Offsets };

FRAZIL_EXPORT void export_field(const Field& field, ArrowSchema* out,
                                StringLayout strings = StringLayout::Views);
// As a struct.
FRAZIL_EXPORT void export_schema(const Schema& schema, ArrowSchema* out,
                                 StringLayout strings = StringLayout::Views);

// Takes any form.
FRAZIL_EXPORT void export_column(const Column& column, ArrowArray* out,
                                 StringLayout strings = StringLayout::Views);
// As a struct.
FRAZIL_EXPORT void export_batch(const Batch& batch, ArrowArray* out,
                                StringLayout strings = StringLayout::Views);

FRAZIL_EXPORT void export_table(const Table& table, ArrowArrayStream* out);
FRAZIL_EXPORT void export_pieces(Field field, PiecedColumn column, ArrowArrayStream* out);
// `next` gives none at the end. What it throws becomes the stream's error.
FRAZIL_EXPORT void export_batches(Schema schema, std::function<std::optional<Batch>()> next,
                                  ArrowArrayStream* out);

}  // namespace frazil
