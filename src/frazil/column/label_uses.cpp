#include "frazil/column/label_uses.h"

#include <mutex>

#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

struct UseList {
  ForkSafeMutex mutex;
  LabelUse* first = nullptr;
};

UseList& use_list() {
  static auto& list = *new UseList;  // Columns are still dropped during exit.
  return list;
}

// Made as the library loads, since a ForkSafeMutex may not be made under another.
[[maybe_unused]] const UseList& kUseListAtLoad = use_list();

}  // namespace

LabelUse::LabelUse(const Categories& set, std::span<const uint32_t> codes)
    : set_(&set), codes_(codes) {
  UseList& list = use_list();
  const std::scoped_lock lock(list.mutex);
  next_ = list.first;
  if (next_ != nullptr) next_->previous_ = this;
  list.first = this;
}

LabelUse::~LabelUse() {
  UseList& list = use_list();
  const std::scoped_lock lock(list.mutex);
  (previous_ != nullptr ? previous_->next_ : list.first) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
}

void LabelUse::mark(const Categories& set, std::span<uint8_t> is_used) {
  UseList& list = use_list();
  const std::scoped_lock lock(list.mutex);
  for (const LabelUse* use = list.first; use != nullptr; use = use->next_) {
    if (use->set_ != &set) continue;
    for (const uint32_t code : use->codes_) {
      if (code < is_used.size()) is_used[code] = 1;
    }
  }
}

}  // namespace frazil
