#include "frazil/api/batch_stream.h"

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "frazil/api/callbacks.h"
#include "frazil/arrow/arrow_export.h"
#include "frazil/base/check.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/context/shutdown.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr std::chrono::milliseconds kInterruptInterval{25};
// Enough that the query and its reader seldom wait for each other. Wide rows are bounded in bytes.
constexpr size_t kRowsAhead = 16384;

size_t bytes_of_part(const DataFrame& part) {
  size_t bytes = 0;
  for (const PiecedColumn& column : part.table().columns()) {
    for (const Column& piece : column.pieces()) bytes += expanded_bytes(piece, worker_share());
  }
  return bytes;
}

}  // namespace

struct BatchStream::State {
  void run() noexcept {
    std::exception_ptr failure;
    try {
      const WaitingWorkers allowance;
      const auto check_closed = [this] {
        if (is_closed) throw CancelledError("the stream was closed");
      };
      // The reader frees the parts, so this query's own count of memory would only grow.
      sink_batches(query, [this](DataFrame part) { return hand_over(std::move(part)); }, rows,
                   {.optimize = options.optimize,
                    .check_interrupt = check_closed,
                    .n_threads = options.n_threads,
                    .timeout = options.timeout,
                    .progress = false});
    } catch (...) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex);
    error = std::move(failure);
    is_finished = true;
    changed.notify_all();
  }

  bool hand_over(DataFrame part) {
    const size_t bytes = bytes_of_part(part);
    const size_t bytes_ahead = batch_byte_limit();
    std::unique_lock lock(mutex);
    rows_ready += part.height();
    bytes_ready += bytes;
    ready.emplace_back(std::move(part), bytes);
    changed.notify_all();
    const auto has_room = [&] { return rows_ready < kRowsAhead && bytes_ready < bytes_ahead; };
    const auto may_go_on = [&] { return has_room() || is_closed || is_exiting(); };
    while (!changed.wait_for(lock, kInterruptInterval, may_go_on)) {
    }
    return is_closed || is_exiting();
  }

  LazyFrame query;
  std::optional<size_t> rows;
  QueryOptions options;
  pid_t process = 0;
  std::thread producer;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<DataFrame, size_t>> ready;  // Each with its bytes.
  size_t rows_ready = 0;
  size_t bytes_ready = 0;
  std::atomic<bool> is_closed{false};
  bool is_finished = false;
  std::exception_ptr error;
};

BatchStream::BatchStream(LazyFrame query, std::optional<size_t> rows, QueryOptions options)
    : state_(new State{std::move(query), rows, std::move(options)}) {
  if (state_->options.memory_limit)
    fail<NotImplementedError>("a stream takes no memory limit of its own");
  if (rows == 0) fail<ArgumentError>("a part must have at least one row");
}

BatchStream::BatchStream(BatchStream&&) noexcept = default;

BatchStream::~BatchStream() {
  if (!state_ || !state_->producer.joinable()) return;
  if (state_->process != getpid()) {
    // A forked child has no such thread, and cannot free what it was using.
    [[maybe_unused]] const State* abandoned = state_.release();
    return;
  }
  {
    const std::scoped_lock lock(state_->mutex);
    state_->is_closed = true;
    state_->changed.notify_all();
  }
  state_->producer.join();
}

Schema BatchStream::schema() const { return state_->query.collect_schema(); }

std::optional<DataFrame> BatchStream::next() {
  State& state = *state_;
  if (state.producer.joinable() && state.process != getpid()) {
    fail<InvalidOperationError>("a stream that began before a fork cannot be read in the child");
  }
  std::unique_lock lock(state.mutex);
  if (!state.producer.joinable()) {
    state.process = getpid();
    try {
      state.producer = std::thread(&State::run, &state);
    } catch (const std::system_error& error) {
      fail<MemoryLimitError>("the system refused a thread for the stream: {}", error.what());
    }
  }
  const auto has_news = [&] { return !state.ready.empty() || state.is_finished; };
  while (!state.changed.wait_for(lock, kInterruptInterval, has_news)) {
    lock.unlock();
    if (state.options.check_interrupt) state.options.check_interrupt();
    lock.lock();
  }
  if (state.ready.empty()) {
    if (state.error) std::rethrow_exception(std::exchange(state.error, nullptr));
    return std::nullopt;
  }
  DataFrame part = std::move(state.ready.front().first);
  state.bytes_ready -= state.ready.front().second;
  state.ready.pop_front();
  state.rows_ready -= part.height();
  state.changed.notify_all();
  return part;
}

BatchStream LazyFrame::collect_batches(std::optional<size_t> chunk_size,
                                       const QueryOptions& options) const {
  return BatchStream(*this, chunk_size, options);
}

void export_frames(Schema schema, std::function<std::optional<DataFrame>()> next,
                   ArrowArrayStream* out) {
  auto next_batch = [next = std::move(next)]() -> std::optional<Batch> {
    const std::optional<DataFrame> part = next();
    if (!part) return std::nullopt;
    return concat_batches(part->table().schema().dtypes(), part->table().cut_at_pieces());
  };
  export_batches(std::move(schema), std::move(next_batch), out);
}

}  // namespace frazil
