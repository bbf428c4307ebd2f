#include "frazil/column/label_table.h"

#include <algorithm>

#include "frazil/column/gather.h"

namespace frazil {

void LabelTable::insert(const Column& strings, std::span<uint32_t> codes) {
  strings_.insert(strings, codes.data());
  turn_into_codes(codes);
}

void LabelTable::find(const Column& strings, std::span<uint32_t> codes) const {
  strings_.find(strings, codes.data());
  turn_into_codes(codes);
}

void LabelTable::turn_into_codes(std::span<uint32_t> ids) const {
  if (codes_.empty()) return;
  for (uint32_t& id : ids) id = id < codes_.size() ? codes_[id] : id;
}

const Column& LabelTable::labels() {
  if (labels_ && strings_in_labels_ == strings_.size()) return labels_;
  labels_ = {};
  Column labels = strings_.strings(String);
  if (!codes_.empty()) {
    Vector<View> views(size(), View());
    Vector<uint8_t> is_taken(size(), 0);
    for (size_t id = 0; id < labels.size(); ++id) {
      const size_t code = id < codes_.size() ? codes_[id] : id;
      views[code] = labels.views()[id];
      is_taken[code] = 1;
    }
    const Bitmap validity =
        labels.size() == size()
            ? Bitmap()
            : Bitmap::from_test(size(), [&](size_t code) { return is_taken[code] != 0; });
    labels = Column::of_views(String, views.release(), labels.heaps(), validity);
  }
  strings_in_labels_ = strings_.size();
  return labels_ = std::move(labels);
}

void LabelTable::keep_only(std::span<const uint8_t> is_used) {
  const Column all = labels();
  const auto is_kept = [&](uint32_t code) { return is_used[code] != 0 && all.is_valid(code); };
  LabelTable kept;
  for (uint32_t code = 0; code < all.size(); ++code) {
    if (is_kept(code)) kept.codes_.push_back(code);
  }
  const size_t count = kept.codes_.size();
  if (count == strings_.size()) return;
  Vector<uint32_t> ids(count);
  kept.strings_.insert(gather(all, Indices(kept.codes_.share())), ids.data());
  const uint32_t end = count == 0 ? 0 : kept.codes_.back();
  for (uint32_t code = 0; code < end; ++code) {
    if (!is_kept(code)) kept.codes_.push_back(code);
  }
  if (kept.codes_.size() == count) kept.codes_ = {};  // Each id is its code.
  *this = std::move(kept);
}

}  // namespace frazil
