#include <frazil/frazil.h>
#include <gtest/gtest.h>

#include <sstream>

namespace frazil {
namespace {

DataFrame stock() { return {Series("item", {"bolt", "nut, hex"}), Series("price", {0.25, 1.5})}; }

template <typename Write>
Input written(const Write& write) {
  std::ostringstream stream;
  write(stream);
  return Input::of_bytes(stream.str());
}

TEST(Files, EachFormatReadsWhatItWrote) {
  const DataFrame frame = stock();
  EXPECT_TRUE(read_csv(written([&](auto& out) {
                frame.write_csv(out, {.separator = ';'});
              })).equals(frame));
  EXPECT_TRUE(read_parquet(written([&](auto& out) { frame.write_parquet(out); })).equals(frame));
  EXPECT_TRUE(read_ipc(written([&](auto& out) { frame.write_ipc(out); })).equals(frame));
  EXPECT_TRUE(read_ndjson(written([&](auto& out) { frame.write_ndjson(out); })).equals(frame));
  EXPECT_TRUE(read_json(written([&](auto& out) { frame.write_json(out); })).equals(frame));
}

TEST(Files, BadLinesAreRaisedOrCollected) {
  const Input text = Input::of_bytes("a,b\n1,2\n3,4,5\n6,7\n");
  EXPECT_THROW(read_csv(text), ComputeError);
  const Rejects rejects;
  EXPECT_EQ(read_csv(text, {.on_bad_lines = "skip", .rejects = rejects}).height(), 2);
  EXPECT_EQ(rejects.to_frame().item(0, "line").as_int(), 3);
}

TEST(Files, PartitionsAreWrittenAndScanned) {
  const std::string folder = testing::TempDir() + "frazil_partitions_" + std::to_string(getpid());
  stock().write_parquet(PartitionBy{folder, {"item"}, false});
  EXPECT_EQ(scan_parquet(folder)
                .filter(col("item") == "nut, hex")
                .select("price")
                .collect()
                .item()
                .as_double(),
            1.5);
  std::filesystem::remove_all(folder);
}

TEST(Files, OwnSourceIsToldWhatTheQueryWants) {
  std::optional<size_t> limit;
  const auto start = [&](const SourceRequest& request) -> NextFrame {
    limit = request.n_rows;
    return [] { return stock(); };
  };
  EXPECT_EQ(register_io_source(start, stock().schema()).head(5).collect().height(), 5);
  EXPECT_EQ(limit, 5);
}

TEST(Files, CsvIsSplitAlikeWithAndWithoutSimd) {
  std::string text = "a,b\r\n";
  for (size_t i = 0; i < 200; ++i) text += std::string(i % 67, 'x') + "3\",\"y,\"\"\n\"\r\n";
  const DataFrame usual = read_csv(Input::of_bytes(text));
  Config::set_simd(false);
  const DataFrame plain = read_csv(Input::of_bytes(text));
  Config::restore_defaults();
  EXPECT_TRUE(plain.equals(usual));
  EXPECT_EQ(plain.item(199, "b").as_string(), "y,\"\n");
}

}  // namespace
}  // namespace frazil
