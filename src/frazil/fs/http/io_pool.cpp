#include "frazil/fs/http/io_pool.h"

#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <csignal>
#include <list>
#include <optional>
#include <random>
#include <thread>

#include "frazil/base/error.h"
#include "frazil/context/settings.h"
#include "frazil/fs/clean_up.h"
#include "frazil/fs/http/attempt.h"
#include "frazil/memory/mappings.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil::http {
namespace {

constexpr size_t kMostConnections = 64;  // Of each thread.
constexpr size_t kFewestConnections = 4;
// One thread decrypts about as fast as this many workers decode.
constexpr size_t kWorkersPerIoThread = 8;
constexpr size_t kMostIoThreads = 4;
// A name that does not resolve, or a port that is closed, is more often a typing error than a
// passing fault.
constexpr size_t kRetriesWithoutServer = 2;
constexpr int kBusyPollMilliseconds = 20;
constexpr int kIdlePollMilliseconds = 60'000;

bool is_throttled(const Response& response) {
  return response.status == 429 || response.status == 503;
}

size_t retries_for(CURLcode code, const Response& response, const Client& client) {
  switch (code) {
    case CURLE_OK: {
      const int status = response.status;
      // S3 reports an upload that it found too slow as a bad request.
      const bool is_slow =
          status == 400 && response.text.find("<Code>RequestTimeout<") != std::string::npos;
      const bool may_pass = is_throttled(response) || status == 408 || status == 500 ||
                            status == 502 || status == 504;
      return may_pass || is_slow ? client.max_retries : 0;
    }
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT: return std::min(client.max_retries, kRetriesWithoutServer);
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_SSL_CONNECT_ERROR: return client.max_retries;
    default: return 0;
  }
}

Clock::duration as_duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(std::min(seconds, 1e6)));
}

}  // namespace

void start_thread(std::function<void()> work) {
  try {
    std::thread([work = std::move(work)] {
      sigset_t signals;
      sigemptyset(&signals);
      sigaddset(&signals, SIGINT);
      sigaddset(&signals, SIGPIPE);
      pthread_sigmask(SIG_BLOCK, &signals, nullptr);
      prepare_to_throw();
      work();
    }).detach();
  } catch (const std::system_error& error) {
    throw IoError("cannot start a thread for remote files", error.code().value());
  }
}

class IoThread {
 public:
  IoThread() : multi_(curl().multi_init()) {
    if (multi_ == nullptr) throw IoError("cannot prepare for connections to remote files");
    curl().multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(2 * kMostConnections));
    start_thread([this] { serve(); });
  }

  void add(std::shared_ptr<Exchange> exchange) {
    exchange->thread = this;
    Job job{.client = exchange->request.client, .exchange = std::move(exchange)};
    std::unique_lock lock(arrivals_mutex_);
    arrivals_.push_back(std::move(job));
    lock.unlock();
    wake();
  }

  void wake() { curl().multi_wakeup(multi_); }

  void halt() {
    const std::scoped_lock lock(working_);
    is_halted_ = true;
  }

 private:
  struct Job {
    Client client;
    std::shared_ptr<Exchange> exchange;
    std::unique_ptr<Attempt> attempt = {};  // Null while it waits.
    Clock::time_point not_before = {};
    Clock::time_point last_retry = Clock::time_point::max();
  };
  using Jobs = std::list<Job>;

  void serve() {
    while (true) {
      std::unique_lock<std::mutex> lock(working_);
      if (is_halted_) return;
      const bool has_ended_any = advance();
      lock.unlock();
      if (has_ended_any) continue;
      curl().multi_poll(multi_, nullptr, 0,
                        jobs_.empty() ? kIdlePollMilliseconds : kBusyPollMilliseconds, nullptr);
    }
  }

  bool advance() {
    std::unique_lock lock(arrivals_mutex_);
    jobs_.splice(jobs_.end(), arrivals_);
    lock.unlock();
    const Clock::time_point now = Clock::now();
    for (auto next = jobs_.begin(); next != jobs_.end();) tend(next++, now);
    int count = 0;
    curl().multi_perform(multi_, &count);
    bool has_ended_any = false;
    while (const CURLMsg* message = curl().multi_info_read(multi_, &count)) {
      const auto is_it = [&](const Job& job) {
        return job.attempt && job.attempt->handle() == message->easy_handle;
      };
      end_attempt(std::ranges::find_if(jobs_, is_it), message->data.result);
      has_ended_any = true;
    }
    return has_ended_any;
  }

  void tend(Jobs::iterator job, Clock::time_point now) {
    if (job->exchange->is_dropped) {
      complete(job);
    } else if (job->attempt) {
      if (job->attempt->has_stalled(now)) end_attempt(job, CURLE_OPERATION_TIMEDOUT);
    } else if (now >= job->not_before && (running_ < allowed_ || job->exchange->is_awaited)) {
      job->last_retry = std::min(job->last_retry, now + as_duration(job->client.retry_timeout));
      try {
        job->attempt = std::make_unique<Attempt>(*job->exchange, multi_);
        ++running_;
      } catch (const std::bad_alloc&) {
        job->exchange->error = std::current_exception();
        complete(job);
      }
    }
  }

  void end_attempt(Jobs::iterator job, CURLcode code) {
    job->attempt->finish(code);
    const Response& response = job->exchange->response;
    // A store that throttles gets fewer requests at once, until it recovers.
    allowed_ = is_throttled(response) ? std::max(allowed_ / 2, kFewestConnections)
                                      : std::min(allowed_ + 1, kMostConnections);
    job->not_before = Clock::now() + as_duration(pause_after(response, job->client));
    if (job->exchange->error || response.attempts > retries_for(code, response, job->client) ||
        job->not_before > job->last_retry) {
      return complete(job);
    }
    job->attempt = nullptr;
    --running_;
  }

  // Random within a half, so that requests which failed together do not return together.
  double pause_after(const Response& response, const Client& client) {
    const double pause = client.first_pause * std::pow(client.pause_growth, response.attempts - 1) *
                         std::uniform_real_distribution(0.5, 1.0)(random_);
    const std::string text = response.header("retry-after");
    unsigned asked = 0;
    std::from_chars(text.data(), text.data() + text.size(), asked);
    return std::min(std::max<double>(pause, asked), client.longest_pause);
  }

  void complete(Jobs::iterator job) {
    const std::shared_ptr<Exchange> exchange = job->exchange;
    if (job->attempt) --running_;
    jobs_.erase(job);
    std::unique_lock lock(exchange->mutex);
    exchange->is_done = true;
    lock.unlock();
    exchange->finished.notify_all();
  }

  CURLM* multi_;
  // Held within libcurl, so that a child does not inherit the locks of the libraries below it.
  ForkSafeMutex working_;
  bool is_halted_ = false;
  std::mutex arrivals_mutex_;
  Jobs arrivals_;
  Jobs jobs_;
  size_t running_ = 0;
  size_t allowed_ = kMostConnections;
  std::minstd_rand random_{static_cast<unsigned>(Clock::now().time_since_epoch().count())};
};

namespace {

class IoPool {
 public:
  IoThread& next_thread() {
    const size_t count =
        std::clamp<size_t>(settings().threads / kWorkersPerIoThread, 1, kMostIoThreads);
    const std::scoped_lock lock(mutex_);
    IoThread*& thread = threads_.at(turn_++ % count);
    if (thread == nullptr) thread = new IoThread;
    return *thread;
  }

  void halt() {
    finish_clean_ups();
    const std::scoped_lock lock(mutex_);
    for (IoThread* thread : threads_) {
      if (thread != nullptr) thread->halt();
    }
  }

 private:
  std::mutex mutex_;
  std::array<IoThread*, kMostIoThreads> threads_ = {};
  size_t turn_ = 0;
};

// Never destroyed: its threads are detached, and after a fork they no longer exist.
IoPool& io_pool() {
  static IoPool* instance = [] {
    curl();  // Its libraries register their exit handlers first, so those run after ours.
    pthread_atfork(nullptr, nullptr, [] { instance = new IoPool; });
    static_cast<void>(std::atexit([] { instance->halt(); }));
    return new IoPool;
  }();
  return *instance;
}

}  // namespace

void submit(const std::shared_ptr<Exchange>& exchange) { io_pool().next_thread().add(exchange); }

void wake_thread_of(const Exchange& exchange) { exchange.thread->wake(); }

}  // namespace frazil::http
