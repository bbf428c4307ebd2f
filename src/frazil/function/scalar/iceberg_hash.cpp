// The hash from which Iceberg's `bucket` transform takes a partition: 32-bit MurmurHash3 with seed
// zero, over the bytes that appendix B of Iceberg's specification gives for each type.
#include <bit>

#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

int32_t murmur3(std::string_view bytes) {
  const auto scrambled = [](uint32_t word) {
    return std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
  };
  uint32_t hash = 0;
  size_t done = 0;
  for (; done + 4 <= bytes.size(); done += 4) {
    hash = std::rotl(hash ^ scrambled(load<uint32_t>(bytes.data() + done)), 13) * 5 + 0xe6546b64U;
  }
  uint32_t tail = 0;
  for (size_t i = bytes.size(); i > done; --i)
    tail = tail << 8 | static_cast<uint8_t>(bytes[i - 1]);
  hash ^= scrambled(tail) ^ static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
  return static_cast<int32_t>(hash ^ hash >> 16);
}

// As the fewest big-endian bytes that keep its sign.
int32_t hash_of_decimal(int128_t unscaled) {
  std::array<char, sizeof(int128_t)> bytes{};
  size_t first = bytes.size();
  for (;; unscaled >>= 8) {
    bytes[--first] = static_cast<char>(unscaled);
    if (unscaled >= INT8_MIN && unscaled <= INT8_MAX) break;
  }
  return murmur3({bytes.data() + first, bytes.size() - first});
}

// Narrower integers and times are hashed as Int64, to which the caller casts them.
Binding bind_iceberg_hash(const Call& call) {
  const DataType& type = call.type();
  if (type != Int64 && type != String && type != Binary && !type.is_decimal()) call.refuse();
  const auto kernel = [](const Column& column) {
    const bool is_text = column.type().storage() == Storage::View;
    const bool is_decimal = column.type().is_decimal();
    return map_or_null<int32_t>({&column, 1}, Int32, [&](size_t row, int32_t& out) {
      out = is_text ? murmur3(column.string_at(row))
            : is_decimal
                ? hash_of_decimal(column.values<int128_t>()[row])
                : murmur3({column.values<char>() + row * sizeof(int64_t), sizeof(int64_t)});
      return true;
    });
  };
  return {Int32, unary(kernel)};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("iceberg_hash", 1, bind_iceberg_hash, kPropagatesNulls | kInternal);
});

}  // namespace
}  // namespace frazil
