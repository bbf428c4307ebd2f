#include "frazil/fs/known_footers.h"

#include "frazil/context/settings.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

constexpr size_t kKnownFootersPart = 16;

struct AllFooters {
  ForkSafeMutex mutex;
  size_t bytes = 0;
};

AllFooters& all_footers() {
  static auto& all = *new AllFooters;
  return all;
}

}  // namespace

KnownFooters::~KnownFooters() {
  if (entries_.empty()) return;
  const std::scoped_lock lock(all_footers().mutex);
  for (const auto& [url, entry] : entries_) all_footers().bytes -= entry.footer.block_size();
}

bool KnownFooters::has(const std::string& url) const {
  const std::scoped_lock lock(all_footers().mutex);
  return entries_.contains(url);
}

Buffer KnownFooters::find(const std::string& url, size_t size, const std::string& version) const {
  const std::scoped_lock lock(all_footers().mutex);
  const auto found = entries_.find(url);
  const bool is_same =
      found != entries_.end() && found->second.size == size && found->second.version == version;
  return is_same ? found->second.footer : Buffer();
}

void KnownFooters::add(const std::string& url, size_t size, const std::string& version,
                       const Buffer& footer) {
  Buffer replaced;  // It is freed after the lock.
  const std::scoped_lock lock(all_footers().mutex);
  size_t& bytes = all_footers().bytes;
  if (auto old = entries_.extract(url)) replaced = std::move(old.mapped().footer);
  bytes -= replaced.block_size();
  if (version.empty() || bytes + footer.block_size() > settings().memory_limit / kKnownFootersPart)
    return;
  entries_[url] = {size, version, footer};
  bytes += footer.block_size();
}

}  // namespace frazil
