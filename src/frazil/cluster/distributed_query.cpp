#include "frazil/cluster/distributed_query.h"

#include "frazil/base/check.h"
#include "frazil/base/hash.h"
#include "frazil/cluster/job_settings.h"
#include "frazil/cluster/scatter.h"
#include "frazil/cluster/task_tree.h"
#include "frazil/column/type_parts.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/engine/schedule.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

class TaskContext {
 public:
  explicit TaskContext(const QueryOptions& options, const Settings& job = settings())
      : context_({options.check_interrupt,
                  {},
                  options.memory_limit,
                  options.n_threads,
                  options.timeout,
                  /*is_profiled=*/false,
                  &job}),
        scope_(context_) {}

 private:
  QueryContext context_;
  QueryContext::Scope scope_;
};

void refuse_category_codes(Plan& plan) {
  const auto refuse = [](const BoundPtr& node) {
    if (node->has(kShowsCategoryCodes) && has_categorical(node->arguments[0]->type)) {
      fail<InvalidOperationError>(
          "{} cannot run on a cluster, where each process has its own codes; use an Enum",
          to_string(node));
    }
    return true;
  };
  for (Node** root : plan.trees()) {
    for (Node** place : top_down(*root)) {
      if (const auto* definitions = (*place)->definitions())
        for_each_node(values_of(*definitions), refuse);
      if (const auto* filter = (*place)->as<Filter>()) for_each_node(filter->predicates, refuse);
      if (const auto* check = (*place)->as<Check>()) for_each_node(check->predicates, refuse);
      if (const auto* join = (*place)->as<Join>()) for_each_node(join->condition, refuse);
      if (const auto* scan = (*place)->as<Scan>()) for_each_node(scan->filters, refuse);
    }
  }
}

uint64_t fingerprint_of(const Plan& plan, const StagedPlan& staged) {
  uint64_t hash = 0;
  for (ClusterStage* stage : staged.stages) {
    hash = hash_combine(hash, hash_bytes(explain_stage(plan, *stage)));
    for (const ColumnId id : stage->columns)
      hash = hash_combine(hash + id, hash_bytes(plan.field(id).type.short_name()));
    for (Node** place : top_down(stage->root)) {
      const auto* morsels = staged.role_of<task_role::Morsels>(*place);
      if (morsels == nullptr) continue;
      hash = hash_combine(hash, (*place)->as<Scan>()->dataset->estimated_rows());
      for (const size_t start : morsels->starts) hash = hash_combine(hash, start);
    }
  }
  return hash;
}

std::vector<size_t> numbers_of(const std::vector<const ClusterStage*>& stages) {
  std::vector<size_t> numbers(stages.size());
  std::ranges::transform(stages, numbers.begin(), &ClusterStage::number);
  return numbers;
}

// A note, and likewise a summary, is numbers of rows and then a chunk of keys.
Buffer encode_summary(const StageSummary& summary) {
  SerialWriter out(Reach::Cluster);
  out.write_number(summary.rows.size());
  for (const size_t rows : summary.rows) out.write_number(rows);
  const Buffer keys = encode_chunk({&summary.bounds, 1});
  out.write_number(keys.size());
  out.write_block(keys);
  return out.finish();
}

}  // namespace

struct DistributedQuery::State {
  const ClusterStage& stage(size_t number) const {
    if (number >= staged.stages.size()) fail<ArgumentError>("there is no stage {}", number);
    return *staged.stages[number];
  }

  StageSummaries decode_summaries(size_t number, std::span<const Buffer> given) const {
    const auto& wanted = stage(number).summaries;
    if (given.size() != wanted.size())
      fail<ArgumentError>("stage {} takes {} summaries", number, wanted.size());
    StageSummaries known;
    for (size_t i = 0; i < given.size(); ++i)
      known[wanted[i]] = decode_summary(*wanted[i], given[i]);
    return known;
  }

  TaskTree tree(size_t number, size_t task, const StageSummaries& summaries) const {
    if (task >= stage(number).tasks) fail<ArgumentError>("stage {} has no task {}", number, task);
    return {plan, staged, stage(number), task, summaries};
  }

  std::vector<DataType> sampled_types(const ClusterStage& sampled) const {
    return sampled.sample_for != nullptr ? plan.types(sampled.sample_for->keys)
                                         : std::vector<DataType>();
  }

  StageSummary decode_summary(const ClusterStage& of, const Buffer& bytes) const {
    SerialReader in(bytes, Reach::Cluster);
    StageSummary summary{std::vector<size_t>(in.read_count())};
    for (size_t& rows : summary.rows) rows = in.read_number();
    const Buffer keys = in.read_block(in.read_number());
    const std::vector<DataType> types = sampled_types(of);
    summary.bounds = concat_batches(types, decode_chunks({&keys, 1}, types));
    return summary;
  }

  Settings settings;
  Plan plan;
  StagedPlan staged;
  uint64_t fingerprint = 0;
};

Buffer make_job(const StepPtr& query, JobShape shape, const Host& host) {
  if (shape.partitions == 0 || shape.partitions > kMaxPartitions)
    fail<ArgumentError>("`partitions` must be from 1 to {}, not {}", kMaxPartitions,
                        shape.partitions);
  SerialWriter out(Reach::Cluster);
  out.write_number(shape.partitions);
  out.write_number(shape.optimize && settings().optimize);
  out.write_number(shape.has_one_writer);
  write_job_settings(settings(), out);
  const Buffer steps = serialize_query(query, host);
  out.write_number(steps.size());
  out.write_block(steps);
  return out.finish();
}

DistributedQuery::DistributedQuery(const Buffer& job, const Host& host,
                                   std::optional<uint64_t> fingerprint, const QueryOptions& options)
    : state_(std::make_unique<State>()) {
  SerialReader in(job, Reach::Cluster);
  const JobShape shape{in.read_number(), in.read_number() != 0, in.read_number() != 0};
  state_->settings = read_job_settings(in);
  const TaskContext context({.check_interrupt = options.check_interrupt}, state_->settings);
  resolve(deserialize_query(in.read_block(in.read_number()), host), state_->plan);
  optimize(state_->plan, shape.optimize);
  refuse_category_codes(state_->plan);
  cut_into_stages(state_->plan, shape.partitions, shape.has_one_writer, state_->staged);
  state_->fingerprint = fingerprint_of(state_->plan, state_->staged);
  if (fingerprint && *fingerprint != state_->fingerprint) {
    fail<ComputeError>(
        "a worker planned this query differently from its caller: all nodes must see the same "
        "files, unchanged while it runs, and have the same version of frazil");
  }
}

DistributedQuery::~DistributedQuery() = default;

uint64_t DistributedQuery::fingerprint() const { return state_->fingerprint; }
size_t DistributedQuery::stage_count() const { return state_->staged.stages.size(); }
size_t DistributedQuery::task_count(size_t stage) const { return state_->stage(stage).tasks; }
size_t DistributedQuery::piece_count(size_t stage) const { return state_->stage(stage).pieces; }

std::string DistributedQuery::explain(size_t stage) const {
  return explain_stage(state_->plan, state_->stage(stage));
}

std::vector<size_t> DistributedQuery::sources_of(size_t stage) const {
  return numbers_of(state_->stage(stage).sources);
}

std::vector<size_t> DistributedQuery::summaries_for(size_t stage) const {
  return numbers_of(state_->stage(stage).summaries);
}

std::vector<std::array<size_t, 3>> DistributedQuery::inputs_for(
    size_t stage, size_t task, std::span<const Buffer> summaries) const {
  std::vector<std::array<size_t, 3>> names;
  for (const PieceName& name :
       state_->tree(stage, task, state_->decode_summaries(stage, summaries)).inputs())
    names.push_back({name.stage, name.task, name.piece});
  return names;
}

Buffer DistributedQuery::summarise(size_t stage, std::span<const Buffer> notes) const {
  const ClusterStage& of = state_->stage(stage);
  if (notes.size() != of.tasks) fail<ArgumentError>("stage {} has {} notes", stage, of.tasks);
  const TaskContext context({});
  StageSummary summary;
  std::vector<KeySample> samples;
  for (const Buffer& bytes : notes) {
    StageSummary note = state_->decode_summary(of, bytes);
    summary.rows.push_back(note.rows.at(0));
    samples.push_back({std::move(note.bounds), note.rows[0]});
  }
  if (of.sample_for != nullptr)
    summary.bounds =
        range_bounds(samples, state_->sampled_types(of), of.sample_for->orders, of.ranges);
  return encode_summary(summary);
}

TaskOutput DistributedQuery::run(size_t stage, size_t task, std::span<const Piece> inputs,
                                 std::span<const Buffer> summaries, const QueryOptions& options,
                                 const Sink* sink, size_t memory_share) const {
  const ClusterStage& own = state_->stage(stage);

  const Settings running = for_running(state_->settings, memory_share);
  const TaskContext context(options, running);
  StageSummaries known = state_->decode_summaries(stage, summaries);
  TaskTree tree = state_->tree(stage, task, known);
  const RuntimeFilters filters = tree.connect(inputs);

  TaskOutput output;
  output.options_ = options;
  output.settings_ = running;
  const Plan& plan = state_->plan;
  if (sink != nullptr) {
    const std::unique_ptr<SinkWriter> writer = sink->open(plan.result.schema);
    run_tree(plan, tree.root(), own.columns, filters, make_writer_sink(*writer), "the sink");
    writer->finish();
    return output;
  }
  for (size_t i = 0; i < own.pieces; ++i)
    output.pieces_.push_back(std::make_shared<BatchStore>(plan.types(own.columns)));
  const Splitter splitter =
      own.sampled == nullptr
          ? hash_splitter(own.pieces)
          : range_splitter(known[own.sampled].bounds, own.sampled->sample_for->orders);
  run_tree(plan, tree.root(), own.columns, filters,
           own.pieces == 1
               ? make_store_sink(output.pieces_[0])
               : make_scatter(output.pieces_, positions_of(own.split_keys, own.columns), splitter),
           "a task's output");
  for (const StorePtr& piece : output.pieces_) output.rows_ += piece->rows();
  StageSummary note{{output.rows_}};
  if (own.sample_for != nullptr)
    note.bounds =
        sample_keys(*output.pieces_[0], positions_of(own.sample_for->keys, own.columns)).keys;
  output.note_ = encode_summary(note);
  return output;
}

std::vector<Buffer> TaskOutput::take_piece(size_t piece) {
  if (piece >= pieces_.size() || !pieces_[piece])
    fail<ArgumentError>("there is no piece {}", piece);
  const TaskContext context(options_, settings_);
  return encode_piece(*std::exchange(pieces_[piece], nullptr));
}

Table DistributedQuery::assemble(std::span<const Piece> pieces, const QueryOptions& options) const {
  const TaskContext context(options);
  const Schema& schema = state_->plan.result.schema;
  const std::vector<DataType> types = schema.dtypes();
  std::vector<Batch> batches;
  for (const Piece& piece : pieces) {
    for (const Buffer& chunk : piece) {
      const Buffer copy = Buffer::copy_of(chunk.data(), chunk.size());
      std::ranges::move(decode_chunks({&copy, 1}, types), std::back_inserter(batches));
    }
  }
  return Table::from_batches(schema, batches);
}

}  // namespace frazil
