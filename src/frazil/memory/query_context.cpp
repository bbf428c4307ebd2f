#include "frazil/memory/query_context.h"

#include <utility>

#include "frazil/base/config.h"
#include "frazil/memory/running_queries.h"
#include "frazil/memory/spill_file.h"

namespace frazil {
namespace {

// A poll may have to take Python's lock, so it is rare, yet quicker than a person notices.
constexpr std::chrono::milliseconds kPollInterval{25};

constexpr size_t kMaxSpillFiles = 8;

thread_local QueryContext* installed = nullptr;

}  // namespace

std::atomic<size_t>& running_queries() {
  static std::atomic<size_t> count{0};
  return count;
}

QueryContext::Scope::Scope(QueryContext& context) : outer_(std::exchange(installed, &context)) {
  ++running_queries();
}

QueryContext::Scope::~Scope() {
  installed = outer_;
  --running_queries();
}

QueryContext::QueryContext(std::function<void()> check_interrupt)
    : batch_rows_(Config::batch_rows()),
      threads_(Config::max_threads()),
      check_interrupt_(std::move(check_interrupt)),
      caller_(std::this_thread::get_id()),
      next_poll_(std::chrono::steady_clock::now() + kPollInterval) {}

QueryContext* QueryContext::current() { return installed; }

void QueryContext::stop(std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  if (error_) return;
  error_ = std::move(error);
  stopped_.store(true, std::memory_order_release);
}

void QueryContext::check_stop() {
  if (is_stopped()) std::rethrow_exception(error_);
  if (!check_interrupt_ || std::this_thread::get_id() != caller_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_poll_) return;
  next_poll_ = now + kPollInterval;
  check_interrupt_();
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
  return spill_files_.emplace_back(thread, std::make_shared<SpillFile>(Config::spill_directory()))
      .second;
}

void check_stop() {
  if (installed != nullptr) installed->check_stop();
}

}  // namespace frazil
