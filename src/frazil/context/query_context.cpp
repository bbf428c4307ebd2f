#include "frazil/context/query_context.h"

#include <utility>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/context/budget.h"
#include "frazil/context/shutdown.h"
#include "frazil/memory/allocator.h"
#include "frazil/memory/mappings.h"
#include "frazil/memory/spill_file.h"

namespace frazil {
namespace {

// A poll may have to take Python's lock, so it is rare, yet quicker than a person notices.
constexpr std::chrono::milliseconds kPollInterval{25};

constexpr size_t kMaxSpillFiles = 8;
// In seconds: in effect no limit, yet within the clock's range.
constexpr double kLongestTimeout = 1e9;

thread_local QueryContext* installed = nullptr;

}  // namespace

QueryContext::Scope::Scope(QueryContext& context) : outer_(installed) {
  settle_allocations(/*counts_each=*/context.is_profiled());
  installed = &context;
  MemoryAccount::install(&context.memory_);
  if (running_queries()++ > 0) return;
  const size_t allocated = allocated_bytes();
  resting_bytes() = allocated - std::min(allocated, context.memory_.held_bytes());
}

QueryContext::Scope::~Scope() {
  settle_allocations(/*counts_each=*/outer_ != nullptr && outer_->is_profiled());
  installed = outer_;
  MemoryAccount::install(outer_ != nullptr ? &outer_->memory_ : nullptr);
  --running_queries();
}

QueryContext::QueryContext(Request request)
    : request_(std::move(request)),
      started_under_(&process_settings()),
      settings_(request_.settings != nullptr ? *request_.settings : *started_under_),
      start_time_(Clock::now()),
      caller_(std::this_thread::get_id()),
      next_poll_(start_time_ + kPollInterval) {
  prepare_to_throw();
  memory_.process_limit = settings_.memory_limit;
  if (installed != nullptr) {
    if (request_.settings == nullptr && !installed->is_config_newer())
      settings_ = installed->settings_;
    settings_.threads = installed->settings_.threads;
    memory_.process_limit = installed->memory_.process_limit;
    memory_.own_limit = installed->memory_.own_limit;
    deadline_ = installed->deadline_;
    request_.timeout = request_.timeout ? request_.timeout : installed->request_.timeout;
  }
  if (request_.threads) settings_.threads = checked_threads(*request_.threads);
  if (request_.memory_limit == 0U) fail<ArgumentError>("the memory limit must be positive");
  memory_.own_limit = request_.memory_limit.value_or(memory_.own_limit);
  settings_.memory_limit = std::min(memory_.process_limit, memory_.own_limit);
  const size_t room =
      std::min(memory_.own_limit, MemoryUse{memory_.process_limit, allocated_bytes()}.free());
  settings_.threads = std::min(settings_.threads, affordable_workers(room));
  if (!request_.timeout) return;
  if (!(*request_.timeout > 0)) fail<ArgumentError>("`timeout` must be above zero seconds");
  const std::chrono::duration<double> seconds(std::min(*request_.timeout, kLongestTimeout));
  deadline_ =
      std::min(deadline_, start_time_ + std::chrono::duration_cast<Clock::duration>(seconds));
}

void QueryContext::advance_to(double fraction) {
  for (double seen = fraction_done_;
       seen < fraction && !fraction_done_.compare_exchange_weak(seen, fraction);) {
  }
}

QueryContext* QueryContext::current() { return installed; }

void QueryContext::stop(std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  if (error_) return;
  try {
    std::rethrow_exception(error);
  } catch (Error& own) {
    own.place({});  // Every worker will rethrow this one object.
  } catch (...) {   // NOLINT(bugprone-empty-catch)
  }
  error_ = std::move(error);
  stopped_.store(true, std::memory_order_release);
}

void QueryContext::check_stop() {
  if (is_stopped()) std::rethrow_exception(error_);
  if (is_exiting()) throw CancelledError("the process is ending");
  const bool is_caller = std::this_thread::get_id() == caller_;
  if (!is_caller && !request_.timeout) return;
  const Clock::time_point now = Clock::now();
  if (now >= deadline_) {
    // No step is to blame.
    throw placed(QueryTimeoutError(fmt::format("the query did not end within its timeout of {} s",
                                               request_.timeout.value_or(0))),
                 {});
  }
  if (!is_caller || now < next_poll_) return;
  next_poll_ = now + kPollInterval;
  if (request_.check_interrupt) request_.check_interrupt();
  if (request_.report_progress) request_.report_progress(fraction_done_);
}

std::shared_ptr<SpillFile> QueryContext::spill_file() {
  const std::scoped_lock lock(mutex_);
  const std::thread::id thread = std::this_thread::get_id();
  for (const auto& [owner, file] : spill_files_) {
    if (owner == thread) return file;
  }
  if (spill_files_.size() == kMaxSpillFiles) {
    return spill_files_[std::hash<std::thread::id>()(thread) % kMaxSpillFiles].second;
  }
  return spill_files_.emplace_back(thread, std::make_shared<SpillFile>(settings_.spill_directory))
      .second;
}

const Settings& settings() {
  return installed != nullptr ? installed->settings() : process_settings();
}

void check_stop() {
  if (installed != nullptr) installed->check_stop();
}

}  // namespace frazil
