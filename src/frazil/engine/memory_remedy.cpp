#include "frazil/engine/memory_remedy.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/context/settings.h"
#include "frazil/memory/account.h"

namespace frazil {
namespace {

std::string remedy(size_t result_bytes) {
  const size_t process_limit = process_memory_limit();
  const size_t frame_bytes = std::min(resting_bytes().load(), process_limit);
  const size_t room = std::min(process_limit - frame_bytes, settings().memory_limit);
  const auto megabytes = [](size_t bytes) { return static_cast<double>(bytes) / 1e6; };
  const bool frames_fill_it = frame_bytes > process_limit / 2 && room < settings().memory_limit;
  const std::string frames =
      frames_fill_it
          ? fmt::format(
                "Frames that the program holds take {:.0f} MB of the limit: drop some, or "
                "scan their files in place of reading them. ",
                megabytes(frame_bytes))
          : "";
  if (result_bytes > room / 3) {
    return frames +
           fmt::format(
               "The result does not fit, having reached {:.0f} MB: sink it to a file, read it in "
               "parts with `collect_batches`, or raise the limit.",
               megabytes(result_bytes));
  }
  return frames +
         "What that step must hold at once does not fit: give it fewer or smaller values, or raise "
         "the limit.";
}

}  // namespace

MemoryLimitError with_remedy(const MemoryLimitError& error, size_t result_bytes) {
  const std::string cause = error.std::runtime_error::what();
  // A query within this one, in a user's function, has said it all.
  if (cause.ends_with("raise the limit.")) return error;
  return placed(MemoryLimitError(fmt::format("{}. {}", cause, remedy(result_bytes))),
                error.context().location);
}

}  // namespace frazil
