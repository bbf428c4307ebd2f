#include "frazil/cluster/job_settings.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"

namespace frazil {

void write_job_settings(const Settings& caller, SerialWriter& out) {
  out.write_number(caller.threads);
  out.write_number(caller.memory_limit);
  out.write_number(caller.batch_rows);
  out.write_number(caller.maintain_order);
  out.write_number(caller.force_spill);
  out.write_number(static_cast<uint64_t>(caller.integer_overflow));
}

Settings read_job_settings(SerialReader& in) {
  Settings job = settings();
  job.threads = checked_threads(in.read_number());
  job.memory_limit = in.read_number();
  job.batch_rows = in.read_number();
  job.maintain_order = in.read_number() != 0;
  job.force_spill = in.read_number() != 0;
  const uint64_t overflow = in.read_number();
  if (job.memory_limit == 0 || job.batch_rows == 0 ||
      overflow > static_cast<uint64_t>(IntegerOverflow::Wrap))
    fail<ComputeError>("the settings of a job are damaged");
  job.integer_overflow = static_cast<IntegerOverflow>(overflow);
  return job;
}

Settings for_running(Settings job, size_t memory_share) {
  job.threads = settings().threads;
  job.memory_limit = std::min(settings().memory_limit, memory_share);
  return job;
}

}  // namespace frazil
