// Keeps a query's result in a spill file, for a write that must read its input more than once, or
// must finish reading before it changes its target. The file goes with the source.
#pragma once

#include "frazil/base/export.h"
#include "frazil/plan/sink.h"
#include "frazil/plan/source.h"

namespace frazil {

// The rows must hold no categories or objects, which the file would not keep alive.
FRAZIL_EXPORT std::shared_ptr<const Sink> spool_sink(
    std::function<void(std::shared_ptr<const Source> source, size_t rows)> on_finished);

}  // namespace frazil
