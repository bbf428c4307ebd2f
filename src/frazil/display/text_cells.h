// A column's values as text.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace frazil {

using TextCells = std::vector<std::optional<std::string>>;  // None for a null.

}  // namespace frazil
