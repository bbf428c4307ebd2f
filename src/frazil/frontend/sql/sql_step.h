// A SQL query as a step. It holds the text, and is parsed and bound each time that it is resolved,
// so it is stored and sent to a cluster as any step is.
#pragma once

#include "frazil/frontend/frame/step.h"
#include "frazil/frontend/sql/parse.h"

namespace frazil::sql_frontend {

// `tables` are those that the text may read, and `other_tables` the names to suggest for one that
// is not found. The text must not name a file.
StepPtr make_sql_step(std::string text, const std::map<std::string, StepPtr>& tables,
                      const Parameters& parameters, const std::vector<std::string>& other_tables);

// The value of an expression that reads no column. `clause` is for messages.
Scalar evaluate_constant(const Expression& expression, const char* clause);

}  // namespace frazil::sql_frontend
