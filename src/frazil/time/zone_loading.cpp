#include "frazil/time/zone_loading.h"

#include <absl/time/internal/cctz/include/cctz/zone_info_source.h>

#include <algorithm>
#include <utility>

#include "frazil/time/zone_database.h"

namespace frazil {
namespace {

using absl::time_internal::cctz::ZoneInfoSource;

// Tells frazil's requests from those of any other user of the library in this process.
constexpr std::string_view kOwnPrefix = "frazil:";

// The header of a block of a TZif file (RFC 8536), which ends in six big-endian counts.
struct BlockHeader {
  static constexpr size_t kSize = 44;
  static constexpr size_t kTypeSize = 6;
  enum Count : uint8_t { UniversalFlags, StandardFlags, LeapSeconds, Changes, Types, Letters };

  size_t place_of(Count count) const { return start + kSize - 4 * (Letters + 1 - count); }
  size_t operator[](Count count) const {
    size_t value = 0;
    for (const char byte : bytes.substr(place_of(count), 4))
      value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }
  size_t end(size_t time_size) const {
    const BlockHeader& count = *this;
    return start + kSize + count[Changes] * (time_size + 1) + count[Types] * kTypeSize +
           count[Letters] + count[LeapSeconds] * (time_size + 4) + count[StandardFlags] +
           count[UniversalFlags];
  }

  std::string_view bytes;
  size_t start;
};

// A slim file may end in a change that changes nothing, and only says when the yearly rule starts.
// Abseil up to 2022 drops it, and so gives Riga summer time in 2000. It is kept if its type looks
// new, so it gets a copy of that type with a copy of the abbreviation.
void keep_last_change(std::string& bytes) {
  using enum BlockHeader::Count;
  if (bytes.size() < BlockHeader::kSize) return;
  const BlockHeader header{bytes, BlockHeader{bytes, 0}.end(4)};
  if (header.start + BlockHeader::kSize > bytes.size() || header.end(8) > bytes.size()) return;
  const size_t types = header.start + BlockHeader::kSize + header[Changes] * 9;
  const size_t letters = types + header[Types] * BlockHeader::kTypeSize;
  const size_t last = static_cast<uint8_t>(bytes[types - 1]);
  const bool is_slim = header[StandardFlags] == 0 && header[UniversalFlags] == 0;
  const bool has_yearly_rule = bytes.find(',', header.end(8)) != std::string::npos;
  if (!is_slim || !has_yearly_rule || header[Changes] < 2 || bytes[types - 1] != bytes[types - 2])
    return;
  if (last >= header[Types] || header[Types] >= UINT8_MAX || 2 * header[Letters] > UINT8_MAX)
    return;

  std::string type = bytes.substr(types + last * BlockHeader::kTypeSize, BlockHeader::kTypeSize);
  type.back() = static_cast<char>(type.back() + header[Letters]);
  const std::string added = type + bytes.substr(letters, header[Letters]);
  bytes[types - 1] = static_cast<char>(header[Types]);
  bytes[header.place_of(Types) + 3] = static_cast<char>(header[Types] + 1);
  bytes[header.place_of(Letters) + 3] = static_cast<char>(2 * header[Letters]);
  bytes.insert(letters, added);
}

class ZoneBytes final : public ZoneInfoSource {
 public:
  explicit ZoneBytes(std::string bytes) : bytes_(std::move(bytes)), unread_(bytes_) {}

  size_t Read(void* out, size_t size) override {
    size = unread_.copy(static_cast<char*>(out), size);
    unread_.remove_prefix(size);
    return size;
  }
  int Skip(size_t size) override {
    unread_.remove_prefix(std::min(size, unread_.size()));
    return 0;
  }

 private:
  std::string bytes_;
  std::string_view unread_;
};

using Fallback = std::function<std::unique_ptr<ZoneInfoSource>(const std::string&)>;
namespace extension = absl::time_internal::cctz_extension;

std::unique_ptr<ZoneInfoSource> open_zone(const std::string& name, const Fallback& fallback);

const extension::ZoneInfoSourceFactory kEarlierFactory =
    std::exchange(extension::zone_info_source_factory, open_zone);

std::unique_ptr<ZoneInfoSource> open_zone(const std::string& name, const Fallback& fallback) {
  if (!name.starts_with(kOwnPrefix)) return kEarlierFactory(name, fallback);
  std::string bytes = read_zone_file(name.substr(kOwnPrefix.size()));
  keep_last_change(bytes);
  return std::make_unique<ZoneBytes>(std::move(bytes));
}

}  // namespace

bool load_zone(const std::string& name, absl::time_internal::cctz::time_zone& zone) {
  return load_time_zone(std::string(kOwnPrefix) + name, &zone);
}

}  // namespace frazil
