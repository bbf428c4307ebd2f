// The join on equal keys. The build side is collected first, so that its index, and whether it
// fits in memory at all, follow from its real size.
#include "frazil/algorithm/filter_keys.h"
#include "frazil/context/budget.h"
#include "frazil/operator/join/spilled_join.h"
#include "frazil/operator/join/tested_probe.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/store_sink.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

using Unpaired = JoinLayout::Unpaired;

// The most that an index takes for each row, while it is being built.
constexpr size_t kIndexRowBytes = 48;

JoinLayout layout_of(const Plan& plan, const Node& node) {
  const Join& join = *node.as<Join>();
  std::array<JoinLayout::Side, 2> sides;
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<ColumnId>& inputs = node.inputs[side]->outputs;
    sides[side].types = plan.types(inputs);
    sides[side].keys = positions_of(side == 0 ? join.left_keys : join.right_keys, inputs);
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

// What the three operators share. One of `table` and `spilled` is set once the build side is in.
struct JoinState {
  const Join& join;
  JoinLayout layout;
  size_t expected_probes;
  RuntimeFilters& filters;
  std::optional<JoinTable> table;
  std::optional<SpilledJoin> spilled;
};

class BuildSink final : public StoreSink {
 public:
  BuildSink(std::shared_ptr<JoinState> state, const StorePtr& store)
      : StoreSink(store), state_(std::move(state)), rows_(*store) {}

  void finish() override {
    StoreSink::finish();
    if (rows_.rows() >= kMaxColumnRows ||
        !fits_in_memory(2 * rows_.byte_size() + rows_.rows() * kIndexRowBytes)) {
      state_->spilled.emplace(state_->layout, rows_);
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

class LocalProbe final : public LocalOperator {
 public:
  explicit LocalProbe(JoinState& state)
      : table_(*state.table), unpaired_(state.layout.probe.unpaired) {
    if (state.layout.tests_pairs()) tested_.emplace(table_);
  }

  void push(Batch batch) override {
    const auto pass_on = [&](Batch result) {
      emit(std::move(result));
      return is_wanted();
    };
    Vector<uint32_t> ids = table_.find(batch, scratch_);
    if (tested_) {
      tested_->probe(batch, ids, unpaired_, pass_on);
    } else {
      table_.probe(batch, std::move(ids), unpaired_, pass_on);
    }
  }

 private:
  JoinTable& table_;
  Unpaired unpaired_;
  JoinTable::Scratch scratch_;
  std::optional<TestedProbe> tested_;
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

class Probe final : public Operator {
 public:
  Probe(std::vector<DataType> types, std::shared_ptr<JoinState> state)
      : Operator(std::move(types)), state_(std::move(state)) {}

  void start(size_t /*first_morsel*/) override {
    const bool has_no_partners = state_->table && state_->table->size() == 0;
    if (has_no_partners && !state_->layout.probe.keeps_unmatched()) set_satisfied();
  }

  std::unique_ptr<LocalOperator> make_local() override {
    if (state_->spilled) return std::make_unique<LocalSpill>(*state_->spilled);
    return std::make_unique<LocalProbe>(*state_);
  }

 private:
  std::shared_ptr<JoinState> state_;
};

class RestFeed final : public SimpleFeed {
 public:
  RestFeed(std::vector<DataType> types, std::shared_ptr<JoinState> state)
      : SimpleFeed(std::move(types)), state_(std::move(state)) {}

  bool waits() const override {
    return state_->spilled || state_->layout.build.unpaired != Unpaired::None;
  }

  size_t prepare() override {
    if (state_->spilled) return state_->spilled->prepare();
    return waits() ? divide_up(state_->table->size(), morsel_rows_) : 0;
  }

  void produce(size_t index, const Emit& emit) override {
    if (state_->spilled) return state_->spilled->produce(index, emit);
    const size_t first = index * morsel_rows_;
    emit(
        state_->table->unpaired_rows(first, std::min(morsel_rows_, state_->table->size() - first)));
  }

 private:
  std::shared_ptr<JoinState> state_;
  size_t morsel_rows_ = preferred_morsel_rows();
};

}  // namespace

JoinOperators make_join(const Plan& plan, const Node& node, RuntimeFilters& filters) {
  const Join& join = *node.as<Join>();
  const double probes = node.inputs[join.builds_left ? 1 : 0]->estimated_rows;
  const std::shared_ptr<JoinState> state(new JoinState{
      join, layout_of(plan, node), static_cast<size_t>(std::min(probes, 1e12)), filters});
  const std::vector<DataType> types = plan.types(node.outputs);
  return {
      std::make_shared<BuildSink>(state, std::make_shared<BatchStore>(state->layout.build.types)),
      std::make_shared<Probe>(types, state), std::make_shared<RestFeed>(types, state)};
}

}  // namespace frazil
