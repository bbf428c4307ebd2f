// Just enough of FlatBuffers to read Arrow's File.fbs, Message.fbs and Schema.fbs. Every access is
// checked, and throws ComputeError if it leads outside the bytes.
#pragma once

#include <optional>
#include <string_view>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"

namespace frazil {

// Its members go by their numbers. It does not own the bytes.
class FlatTable {
 public:
  struct Items {
    size_t first = 0;  // A position in the bytes.
    size_t count = 0;
  };

  // The table that the offset at `position` leads to.
  explicit FlatTable(std::string_view bytes, size_t position = 0)
      : bytes_(bytes), table_(follow(position)) {}

  template <typename T>
  T read(size_t position) const {
    require(position <= bytes_.size() && bytes_.size() - position >= sizeof(T));
    return load<T>(bytes_.data() + position);
  }

  // Zero for a member that is left out.
  size_t position_of(size_t member) const {
    const size_t directory = table_ - read<int32_t>(table_);
    const size_t entry = 4 + 2 * member;
    const size_t offset = entry < read<uint16_t>(directory) ? read<uint16_t>(directory + entry) : 0;
    return offset == 0 ? 0 : table_ + offset;
  }
  bool has(size_t member) const { return position_of(member) != 0; }

  template <typename T>
  T number(size_t member) const {
    return has(member) ? read<T>(position_of(member)) : T();
  }
  FlatTable table(size_t member) const {
    require(has(member));
    return FlatTable(bytes_, position_of(member));
  }
  // Of a list whose items have this size, which for tables is 4.
  Items items(size_t member, size_t item_bytes) const {
    if (!has(member)) return {};
    const size_t list = follow(position_of(member));
    const size_t count = read<uint32_t>(list);
    require(count * item_bytes <= bytes_.size() - list - 4);
    return {list + 4, count};
  }
  FlatTable table_at(Items list, size_t index) const {
    return FlatTable(bytes_, list.first + 4 * index);
  }
  std::string_view text(size_t member) const {
    const Items characters = items(member, 1);
    return bytes_.substr(characters.first, characters.count);
  }

  static void require(bool is_sound) {
    if (!is_sound) fail<ComputeError>("its Arrow metadata is malformed");
  }

 private:
  size_t follow(size_t position) const { return position + read<uint32_t>(position); }

  std::string_view bytes_;
  size_t table_;
};

}  // namespace frazil
