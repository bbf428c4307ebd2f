// What the machine, or the container around this process, lets it use.
#pragma once

#include <cstddef>

namespace frazil {

size_t available_cores();
size_t available_memory();

}  // namespace frazil
