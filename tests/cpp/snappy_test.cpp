#include "frazil/io/codec/snappy.h"

#include <gtest/gtest.h>

#include <random>

#include "frazil/context/config.h"
#include "frazil/io/codec/codec.h"

namespace frazil {
namespace {

// Stretches of noise, and of repeats of every short period and length.
std::string varied_bytes(std::mt19937& random, size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const size_t length = random() % 8 == 0 ? random() % 300 : random() % 12;
    const size_t period = 1 + random() % (random() % 2 == 0 ? 20 : 70000);
    const bool repeats = random() % 2 == 0 && period <= bytes.size();
    for (size_t i = 0; i < length; ++i) {
      bytes += repeats ? bytes[bytes.size() - period] : static_cast<char>(random());
    }
  }
  return bytes.substr(0, size);
}

TEST(Snappy, ReadsWhatTheLibraryWritesAndAgreesWithoutSimdOnDamage) {
  std::mt19937 random(1);  // NOLINT(*-msc32-c, *-msc51-cpp)
  for (const size_t size : {1, 100, 7000, 9000, 150000}) {
    const std::string original = varied_bytes(random, size);
    const Buffer packed = compress(Codec::Snappy, std::nullopt, original);
    for (int damage = 0; damage < 40; ++damage) {
      std::vector<uint8_t> input(packed.data(), packed.data() + packed.size());
      if (damage > 0) input[random() % input.size()] = static_cast<uint8_t>(random());
      std::vector<uint8_t> quick(size);
      std::vector<uint8_t> plain(size);
      Config::set_simd(true);
      const bool is_valid = decompress_snappy(input, quick);
      Config::set_simd(false);
      ASSERT_EQ(decompress_snappy(input, plain), is_valid);
      EXPECT_TRUE(!is_valid || quick == plain);
      EXPECT_TRUE(damage > 0 || std::string(quick.begin(), quick.end()) == original);
      EXPECT_TRUE(damage > 0 || !decompress_snappy({input.data(), input.size() - 1}, plain));
    }
  }
  Config::restore_defaults();
}

}  // namespace
}  // namespace frazil
