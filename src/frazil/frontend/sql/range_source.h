// The integers of range() and generate_series() as a table, which is made as it is read.
#pragma once

#include "frazil/expr/bound.h"
#include "frazil/plan/source.h"

namespace frazil::sql_frontend {

// Null unless the arguments are one to three integer constants.
std::shared_ptr<const Source> range_source(const std::string& function,
                                           std::span<const BoundPtr> arguments);

}  // namespace frazil::sql_frontend
