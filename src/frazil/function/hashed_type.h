// The type in which values are hashed, where users see the hash or what is estimated from it.
#pragma once

#include "frazil/column/data_type.h"

namespace frazil {

// Categories at any depth become their labels, since their codes vary from run to run. No
// part of the type may be an extension type.
DataType hashed_type(const DataType& type);

}  // namespace frazil
