// Undoing a failed remote write, which takes requests that the failed query can no longer make.
#pragma once

#include <functional>

namespace frazil {

// Runs `work` on a thread of its own, outside any query, and drops its errors. It waits for that,
// but only briefly if the query was told to stop, and never for long.
void clean_up(std::function<void()> work) noexcept;

// At exit: waits a little for the work that is still running.
void finish_clean_ups();

}  // namespace frazil
