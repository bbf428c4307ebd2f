#include "frazil/io/lake/reloadable.h"

#include <algorithm>

#include "frazil/context/settings.h"

namespace frazil::lake {
namespace {

// A scan keeps its deletes up to one part in this many of the memory limit.
constexpr size_t kKeptDeletesPart = 16;

}  // namespace

void RecentlyUsed::keep(std::shared_ptr<const void> thing, size_t bytes, bool is_new) {
  const size_t share = settings().force_spill ? 0 : settings().memory_limit / kKeptDeletesPart;
  const std::scoped_lock lock(mutex_);
  if (!is_new && std::erase_if(entries_, [&](const Entry& each) { return each.thing == thing; }))
    bytes_ -= bytes;
  entries_.push_back({std::move(thing), bytes});
  bytes_ += bytes;
  while (bytes_ > share && bytes_ - std::ranges::max(entries_, {}, &Entry::bytes).bytes > share) {
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
}

}  // namespace frazil::lake
