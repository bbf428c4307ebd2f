// How many spill files the process has open. Rows may lie in them after their query has ended.
#pragma once

#include <cstddef>

namespace frazil {

size_t open_spill_files();

}  // namespace frazil
