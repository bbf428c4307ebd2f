#include "frazil/memory/free_ranges.h"

#include <gtest/gtest.h>

namespace frazil {
namespace {

TEST(FreeRanges, NeighboursServeALongerBlock) {
  alignas(64) char space[256];
  FreeRanges ranges;
  ranges.add({space + 8, 40});
  ranges.add({space + 96, 64});
  EXPECT_EQ(ranges.take(100, 1), nullptr);
  ranges.add({space + 48, 48});
  EXPECT_EQ(ranges.take(64, 64), space + 64);
  EXPECT_EQ(ranges.bytes(), 88U);
  EXPECT_EQ(ranges.take(30, 1), space + 128);
  EXPECT_EQ(ranges.take_shortest(100).start, space + 158);
  EXPECT_EQ(ranges.take_shortest(6).start, space + 8);
  EXPECT_EQ(ranges.take(50, 1), space + 14);
  EXPECT_EQ(ranges.bytes(), 0U);
}

}  // namespace
}  // namespace frazil
