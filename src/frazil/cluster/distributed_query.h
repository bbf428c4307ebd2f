// A query as tasks for a cluster. Scheduling, transport and retries are the caller's.
//
// The coordinator makes a *job*, and every process makes a DistributedQuery of it. They all plan it
// alike, which is checked, so only numbers and rows need to travel afterwards. Stages start in the
// order of their numbers. A task may run any number of times, and any one run's output will do.
//
// Planning and running use the coordinator's settings, and leave the process's Config alone.
#pragma once

#include "frazil/base/export.h"
#include "frazil/context/settings.h"
#include "frazil/engine/engine.h"
#include "frazil/serial/plan_format.h"

namespace frazil {

class BatchStore;

inline constexpr size_t kMaxPartitions = 4096;

struct JobShape {
  size_t partitions;
  bool optimize = true;
  bool has_one_writer = false;  // Whether the last stage must be one task.
};

FRAZIL_EXPORT Buffer make_job(const StepPtr& query, JobShape shape, const Host& host = {});

class FRAZIL_EXPORT TaskOutput {
 public:
  size_t rows() const { return rows_; }
  // For DistributedQuery::summarise.
  const Buffer& note() const { return note_; }
  // Each can be taken once, as its chunks.
  std::vector<Buffer> take_piece(size_t piece);

 private:
  friend class DistributedQuery;

  size_t rows_ = 0;
  Buffer note_;
  std::vector<std::shared_ptr<BatchStore>> pieces_;
  QueryOptions options_;
  Settings settings_ = {};
};

class FRAZIL_EXPORT DistributedQuery {
 public:
  using Piece = std::vector<Buffer>;

  // A worker passes the coordinator's fingerprint(), and gets a ComputeError if its plan differs.
  // The query shares the job's bytes.
  explicit DistributedQuery(const Buffer& job, const Host& host = {},
                            std::optional<uint64_t> fingerprint = {},
                            const QueryOptions& options = {});
  ~DistributedQuery();

  uint64_t fingerprint() const;
  size_t stage_count() const;
  std::string explain(size_t stage) const;
  size_t task_count(size_t stage) const;
  size_t piece_count(size_t stage) const;  // Of each task.

  // The stages whose pieces this one may read, and those whose summaries its tasks take.
  std::vector<size_t> sources_of(size_t stage) const;
  std::vector<size_t> summaries_for(size_t stage) const;
  // The pieces that a task takes, by stage, task and number.
  std::vector<std::array<size_t, 3>> inputs_for(size_t stage, size_t task,
                                                std::span<const Buffer> summaries) const;
  // From the notes of all the stage's tasks. Make it once, so that all who use it agree.
  Buffer summarise(size_t stage, std::span<const Buffer> notes) const;

  // A task of the last stage may write to a sink, and then has no pieces. `memory_share` lowers the
  // limit on this process's memory for the task alone.
  TaskOutput run(size_t stage, size_t task, std::span<const Piece> inputs,
                 std::span<const Buffer> summaries, const QueryOptions& options = {},
                 const Sink* sink = nullptr, size_t memory_share = SIZE_MAX) const;

  // The result, from the piece of each task of the last stage. It shares nothing with them.
  Table assemble(std::span<const Piece> pieces, const QueryOptions& options = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace frazil
