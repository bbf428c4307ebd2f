// Stored plans, and a query's stages under a scheduler of the test's own.
#include <frazil/cluster/distributed_query.h>
#include <frazil/frazil.h>
#include <gtest/gtest.h>

#include <map>

namespace frazil {
namespace {

LazyFrame ranked_totals() {
  return DataFrame{Series("key", {"a", "b", "a", "c", "b", "a"}), Series("n", {1, 2, 3, 4, 5, 6})}
      .lazy()
      .group_by("key")
      .agg(col("n").sum())
      .sort("n");
}

TEST(Cluster, APlanSurvivesItsBytes) {
  std::string bytes = ranked_totals().serialize();
  EXPECT_TRUE(LazyFrame::deserialize(bytes).collect().equals(ranked_totals().collect()));
  bytes.back() ^= 1;
  EXPECT_THROW(LazyFrame::deserialize(bytes), ComputeError);
}

TEST(Cluster, StagesGiveTheLocalAnswer) {
  Config::set_batch_rows(1);
  const Buffer job = make_job(ranked_totals().plan(), {.partitions = 2});
  Config::restore_defaults();
  const DistributedQuery query(job);
  ASSERT_GT(query.stage_count(), 2);

  std::map<std::array<size_t, 3>, DistributedQuery::Piece> pieces;
  std::vector<std::vector<Buffer>> notes(query.stage_count());
  std::vector<DistributedQuery::Piece> made;
  for (size_t stage = 0; stage < query.stage_count(); ++stage) {
    std::vector<Buffer> summaries;
    for (const size_t other : query.summaries_for(stage))
      summaries.push_back(query.summarise(other, notes[other]));
    made.clear();
    for (size_t task = 0; task < query.task_count(stage); ++task) {
      std::vector<DistributedQuery::Piece> inputs;
      for (const auto& name : query.inputs_for(stage, task, summaries))
        inputs.push_back(pieces.at(name));
      TaskOutput output = query.run(stage, task, inputs, summaries);
      notes[stage].push_back(output.note());
      for (size_t piece = 0; piece < query.piece_count(stage); ++piece)
        made.push_back(pieces[{stage, task, piece}] = output.take_piece(piece));
    }
  }
  EXPECT_TRUE(DataFrame(query.assemble(made)).equals(ranked_totals().collect()));
}

}  // namespace
}  // namespace frazil
