// The join on equal keys. The build side is collected first, so that its index, and whether it
// fits in memory at all, follow from its real size.
#include "frazil/algorithm/filter_keys.h"
#include "frazil/base/check.h"
#include "frazil/context/budget.h"
#include "frazil/context/settings.h"
#include "frazil/operator/join/join_state.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/store_sink.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

using Unpaired = JoinLayout::Unpaired;

JoinLayout layout_of(const Plan& plan, const Node& node) {
  const Join& join = *node.as<Join>();
  std::array<JoinLayout::Side, 2> sides;
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<ColumnId>& inputs = node.inputs[side]->outputs;
    sides[side].types = plan.types(inputs);
    sides[side].keys = positions_of(side == 0 ? join.left_keys : join.right_keys, inputs);
    FRAZIL_CHECK(std::ranges::count(sides[side].keys, inputs.size()) == 0);
    const std::vector<size_t> places = positions_of(inputs, node.outputs);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (places[i] == node.outputs.size()) continue;
      sides[side].passed.push_back(i);
      sides[side].places.push_back(places[i]);
    }
    for (const ColumnId id : columns_of(join.condition)) {
      if (std::ranges::binary_search(inputs, id)) sides[side].tested_ids.push_back(id);
    }
    sides[side].tested = positions_of(sides[side].tested_ids, inputs);
  }
  if (join.kind == JoinKind::Semi) sides[0].unpaired = Unpaired::Matched;
  if (join.keeps_unmatched_left()) sides[0].unpaired = Unpaired::Unmatched;
  if (join.kind == JoinKind::Mark) sides[0].unpaired = Unpaired::Marked;
  if (join.keeps_unmatched_right()) sides[1].unpaired = Unpaired::Unmatched;
  JoinLayout layout{sides[join.builds_left ? 0 : 1], sides[join.builds_left ? 1 : 0],
                    !join.tests_existence(), join.nulls_equal, join.keeps_order};
  layout.condition = join.condition;
  layout.is_single = join.kind == JoinKind::Single;
  if (join.mark) layout.mark_place = positions_of({&*join.mark, 1}, node.outputs)[0];
  for (const Inequality& test : join.inequalities) {
    RangeTest range{positions_of({&test.left, 1}, node.inputs[0]->outputs)[0],
                    positions_of({&test.right, 1}, node.inputs[1]->outputs)[0],
                    test.left_is_less == join.builds_left, test.is_strict};
    if (!join.builds_left) std::swap(range.build, range.probe);
    layout.ranges.push_back(range);
  }
  return layout;
}

class BuildSink final : public StoreSink {
 public:
  explicit BuildSink(std::shared_ptr<JoinState> state)
      : StoreSink(state->build_rows), state_(std::move(state)), rows_(*state_->build_rows) {}

  void finish() override {
    StoreSink::finish();
    if (rows_.rows() >= kMaxColumnRows ||
        !fits_in_memory(2 * rows_.byte_size() + rows_.rows() * kIndexRowBytes)) {
      return;
    }
    const Batch whole = take_whole(rows_, /*in_parallel=*/true);
    const JoinTable& table = state_->table.emplace(state_->layout, whole, state_->expected_probes);
    const auto& filters = state_->join.runtime_filters;
    for (size_t i = 0; i < filters.size(); ++i) {
      if (!filters[i]) continue;
      state_->filters[*filters[i]] =
          table.key_set() ? table.key_set()
                          : std::make_shared<IntegerSet>(
                                as_filter_keys(whole.columns[state_->layout.build.keys[i]]),
                                state_->expected_probes);
    }
  }

 private:
  std::shared_ptr<JoinState> state_;
  BatchStore& rows_;
};

class LocalJoin : public LocalOperator {
 protected:
  const std::function<bool(Batch)> pass_on = [this](Batch result) {
    emit(std::move(result));
    return is_wanted();
  };
};

class LocalProbe final : public LocalJoin {
 public:
  explicit LocalProbe(JoinState& state) : prober_(*state.table, state.layout) {}

  void push(Batch batch) override { prober_.probe(batch, pass_on); }

 private:
  Prober prober_;
};

class LocalSpill final : public LocalOperator {
 public:
  explicit LocalSpill(SpilledJoin& join)
      : writer_(join.probe_rows()), keeps_order_(join.keeps_order()) {}

  void push(Batch batch) override {
    if (keeps_order_) batch.columns.push_back(next_positions(batch.rows));
    writer_.add(std::move(batch), morsel());
  }
  void end_morsel() override { writer_.flush(); }

 private:
  Partitions::Writer writer_;
  bool keeps_order_;
};

// Keeps the probing rows for later. Where a slice may need no more, it joins the very first at
// once, which costs one pass over the build side's keys.
class LocalKeep final : public LocalJoin {
 public:
  LocalKeep(JoinState& state, size_t first_morsel) : state_(state), writer_(*state.kept_rows) {
    if (state.may_stop_early) early_morsel_ = first_morsel;
  }

  void push(Batch batch) override {
    if (morsel() != early_morsel_) return writer_.add(std::move(batch), morsel());
    if (!early_rows_) early_rows_.emplace(state_.layout.probe.types);
    early_rows_->append(std::move(batch), 0);
    if (early_rows_->rows() >= settings().batch_rows) join_early_rows();
  }

  void end_morsel() override {
    if (early_rows_) join_early_rows();
    writer_.flush();
  }

 private:
  void join_early_rows() {
    early_morsel_.reset();
    BatchStore& rows = *early_rows_;
    rows.seal();
    ChunkedBuild needed(state_.layout, *state_.build_rows, rows, state_.layout.probe.keys,
                        rows.rows());
    ChunkJoin join(state_.layout, needed.rows_for(0), rows.rows());
    for (size_t i = 0; i < rows.size() && is_wanted(); ++i) join.push(rows.take(i), pass_on);
    join.finish(pass_on);
    early_rows_.reset();
  }

  JoinState& state_;
  BatchStore::Writer writer_;
  std::optional<size_t> early_morsel_;
  std::optional<BatchStore> early_rows_;
};

// Joins chunks, each of which is a morsel: as a feed for the join that kept their rows, and as the
// probe for those that it leads.
class LocalChunks final : public LocalJoin {
 public:
  LocalChunks(JoinState& state, const JoinState& leader) : state_(state), leader_(leader) {}

  void produce(size_t chunk) override {
    leader_.kept_rows->read_rows(chunk * leader_.chunk_rows, leader_.chunk_rows, [&](Batch batch) {
      if (is_wanted()) push(std::move(batch));
    });
    end_morsel();
  }

  void push(Batch batch) override {
    if (!join_) {
      join_.emplace(state_.layout, state_.chunks->rows_for(morsel() - leader_.first_chunk_morsel),
                    leader_.chunk_rows);
    }
    join_->push(std::move(batch), pass_on);
  }

  void end_morsel() override {
    if (join_) join_->finish(pass_on);
    join_.reset();
  }

 private:
  JoinState& state_;
  const JoinState& leader_;
  std::optional<ChunkJoin> join_;
};

class Probe final : public Operator {
 public:
  Probe(std::vector<DataType> types, std::shared_ptr<JoinState> state)
      : Operator(std::move(types)), state_(std::move(state)) {}

  void start(size_t first_morsel) override {
    first_morsel_ = first_morsel;
    state_->choose_spilling();
    const bool has_no_partners = state_->table && state_->table->size() == 0;
    if (has_no_partners && !state_->layout.probe.keeps_unmatched()) set_satisfied();
  }

  std::unique_ptr<LocalOperator> make_local() override {
    if (state_->table) return std::make_unique<LocalProbe>(*state_);
    if (state_->spilled) return std::make_unique<LocalSpill>(*state_->spilled);
    if (state_->kept_rows) return std::make_unique<LocalKeep>(*state_, first_morsel_);
    return std::make_unique<LocalChunks>(*state_, *state_->leader);
  }

 private:
  std::shared_ptr<JoinState> state_;
  size_t first_morsel_ = 0;
};

class RestFeed final : public Feed {
 public:
  RestFeed(std::vector<DataType> types, std::shared_ptr<JoinState> state)
      : Feed(std::move(types)), state_(std::move(state)) {}

  bool waits() const override {
    return state_->spilled || state_->kept_rows || state_->layout.build.unpaired != Unpaired::None;
  }
  void start(size_t first_morsel) override { state_->first_chunk_morsel = first_morsel; }

  size_t prepare() override {
    if (!waits() || !is_wanted()) return 0;
    if (state_->kept_rows) return state_->cut_into_chunks();
    if (state_->spilled) return state_->spilled->prepare();
    return divide_up(state_->table->size(), morsel_rows_for(state_->table->size()));
  }

  std::unique_ptr<LocalOperator> make_local() override {
    if (state_->kept_rows) return std::make_unique<LocalChunks>(*state_, *state_);
    return std::make_unique<LocalRest>(*state_);
  }

 private:
  class LocalRest final : public LocalOperator {
   public:
    explicit LocalRest(JoinState& state) : state_(state) {}

    void produce(size_t index) override {
      if (state_.spilled) {
        return state_.spilled->produce(index, [&](Batch batch) { emit(std::move(batch)); });
      }
      const size_t step = morsel_rows_for(state_.table->size());
      const size_t first = index * step;
      emit(state_.table->unpaired_rows(first, std::min(step, state_.table->size() - first)));
    }

   private:
    JoinState& state_;
  };

  std::shared_ptr<JoinState> state_;
};

}  // namespace

JoinOperators make_join(const Plan& plan, const Node& node, RuntimeFilters& filters,
                        JoinChain& chain) {
  const Join& join = *node.as<Join>();
  const Node& probe = *node.inputs[join.builds_left ? 1 : 0];
  const std::shared_ptr<JoinState> state(
      new JoinState{join, layout_of(plan, node), probe.outputs,
                    static_cast<size_t>(std::min(probe.estimated_rows, 1e12)), filters});
  state->build_rows = std::make_shared<BatchStore>(state->layout.build.types);
  if (!chain.is_interrupted && !chain.joins.empty()) chain.joins.back()->next = state;
  chain.joins.push_back(state);
  chain.is_interrupted = false;
  const std::vector<DataType> types = plan.types(node.outputs);
  return {std::make_shared<BuildSink>(state), std::make_shared<Probe>(types, state),
          std::make_shared<RestFeed>(types, state)};
}

void JoinChain::expect_early_stop() const {
  for (const auto& join : joins) join->may_stop_early = true;
}

}  // namespace frazil
