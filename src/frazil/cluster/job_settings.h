// The caller's settings, where they bear on a plan or on its answer.
#pragma once

#include "frazil/context/settings.h"
#include "frazil/serial/bytes.h"

namespace frazil {

void write_job_settings(const Settings& caller, SerialWriter& out);

// For planning, which must match the caller's: sources size their morsels by its threads and limit.
Settings read_job_settings(SerialReader& in);

// With this process's own threads, and the lower of its memory limit and `memory_share`.
Settings for_running(Settings job, size_t memory_share);

}  // namespace frazil
