// SET, which changes the settings of the process as Config does.
#pragma once

#include "frazil/frontend/sql/ast.h"

namespace frazil::sql_frontend {

void set_config(const Aliased& setting);

}  // namespace frazil::sql_frontend
