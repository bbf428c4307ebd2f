#include "frazil/runtime/pipeline.h"

#include "frazil/base/check.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/platform/task_log.h"
#include "frazil/runtime/worker_limit.h"

namespace frazil {

// One thread's local operators, made as its morsels come to need them.
class Worker {
 public:
  void run_morsel(Feed& feed, size_t index, size_t morsel) {
    LocalOperator& first = local_of(feed);
    for (LocalOperator* local = &first; local != nullptr; local = local->next_) {
      local->morsel_ = morsel;
      local->rows_numbered_ = 0;
    }
    if (first.is_wanted()) feed.perform([&] { first.produce(index); });
    for (LocalOperator* local = first.next_; local != nullptr; local = local->next_)
      local->operator_->perform([&] { local->end_morsel(); });
  }

  void finish() {
    for (auto& local : locals_) {
      if (local) local->operator_->perform([&] { local->finish(); });
    }
    locals_.clear();
  }

 private:
  LocalOperator& local_of(Operator& part) {
    if (part.number_ >= locals_.size()) locals_.resize(part.number_ + 1);
    if (!locals_[part.number_]) {
      std::unique_ptr<LocalOperator> local = part.make_local();
      local->operator_ = &part;
      local->batch_rows_ = settings().batch_rows;
      if (part.next_ != nullptr) local->next_ = &local_of(*part.next_);
      locals_[part.number_] = std::move(local);
    }
    return *locals_[part.number_];
  }

  std::vector<std::unique_ptr<LocalOperator>> locals_;
};

namespace {

// Feeds that wait for earlier ones usually hold few rows, so they get less of the progress bar.
constexpr double kLeadingShare = 0.7;

// Feeds whose morsels may run side by side.
struct Phase {
  std::vector<Feed*> feeds;
  std::vector<size_t> starts;  // The number of each feed's first morsel, and then the end.

  void run(std::vector<Worker>& workers, double from, double to) const {
    size_t threads = std::min(settings().threads, starts.back() - starts[0]);
    for (const Feed* feed : feeds) {
      if (const auto* limited = dynamic_cast<const LimitsWorkers*>(feed))
        threads = std::min(threads, limited->most_workers());
    }
    if (threads == 0) return;
    if (workers.size() < threads) workers.resize(threads);
    std::atomic<size_t> next_worker{0};
    std::atomic<size_t> next_morsel{starts[0]};
    const LoggingLoop loop(threads);
    run_on_threads(threads, [&] {
      Worker& worker = workers[next_worker++];
      size_t feed = 0;
      for (size_t morsel = next_morsel++; morsel < starts.back(); morsel = next_morsel++) {
        check_stop();
        const LoggingLoop::Task logged(loop);
        while (starts[feed + 1] <= morsel) ++feed;
        worker.run_morsel(*feeds[feed], morsel - starts[feed], morsel);
        const auto share = static_cast<double>(morsel - starts[0]) /
                           static_cast<double>(starts.back() - starts[0]);
        QueryContext::current()->advance_to(from + (to - from) * share);
      }
    });
  }
};

}  // namespace

void Pipeline::add_feed(std::shared_ptr<Feed> feed) {
  feeds_.push_back(feed.get());
  open_ends_.push_back(feed.get());
  operators_.push_back(std::move(feed));
}

void Pipeline::append(std::shared_ptr<Operator> next) {
  for (Operator* end : open_ends_) end->next_ = next.get();
  open_ends_ = {next.get()};
  operators_.push_back(std::move(next));
  ++depth_;
}

void Pipeline::add_all(Pipeline other) {
  FRAZIL_CHECK(open_ends_.empty() || open_ends_[0]->types() == other.open_ends_[0]->types());
  std::ranges::move(other.operators_, std::back_inserter(operators_));
  std::ranges::copy(other.feeds_, std::back_inserter(feeds_));
  std::ranges::copy(other.open_ends_, std::back_inserter(open_ends_));
  depth_ = std::max(depth_, other.depth_);
}

void Pipeline::run(double from, double to) {
  FRAZIL_CHECK(open_ends_.size() == 1);
  for (size_t i = 0; i < operators_.size(); ++i) operators_[i]->number_ = i;
  std::vector<Worker> workers;
  Phase phase{{}, {0}};
  for (size_t next = 0; next < feeds_.size();) {
    Feed* feed = feeds_[next];
    if (feed->waits()) {
      const double reached = from + (to - from) * kLeadingShare;
      phase.run(workers, std::exchange(from, reached), reached);
      phase = {{}, {phase.starts.back()}};
    }
    for (Operator* part = feed; part != nullptr && !part->has_started_; part = part->next_) {
      part->has_started_ = true;
      part->start(phase.starts.back());
    }
    phase.feeds.push_back(feed);
    phase.starts.push_back(phase.starts.back() + feed->perform([&] { return feed->prepare(); }));
    if (!feed->has_more() || !feed->is_wanted()) ++next;
  }
  phase.run(workers, from, to);
  parallel_for(workers.size(), [&](size_t i) { workers[i].finish(); });
}

}  // namespace frazil
