#include "frazil/context/config.h"

#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/memory/account.h"
#include "frazil/platform/cpu.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/platform/machine.h"
#include "frazil/platform/scratch_file.h"

namespace frazil {
namespace {

// Small enough that a few columns stay in the level-2 cache between operators, and large enough
// that memory streams at full speed: scans of tables took 1.3 times as long with a quarter of this.
constexpr size_t kDefaultBatchRows = 16384;
constexpr size_t kMaxBatchRows = size_t{1} << 24;
constexpr size_t kMaxThreads = 4096;

std::optional<std::string_view> environment(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (text == nullptr || *text == '\0') return std::nullopt;
  return text;
}

size_t checked_count(std::string_view name, size_t count, size_t most) {
  if (count < 1 || count > most) {
    fail<ArgumentError>("{} must be from 1 to {}, not {}", name, most, count);
  }
  return count;
}

size_t environment_count(const char* name, size_t fallback, size_t most) {
  const auto text = environment(name);
  if (!text) return fallback;
  size_t count = 0;
  const auto [end, error] = std::from_chars(text->begin(), text->end(), count);
  if (error != std::errc{} || end != text->end()) {
    fail<ArgumentError>("{} must be a whole number, not '{}'", name, *text);
  }
  return checked_count(name, count, most);
}

bool environment_flag(const char* name, bool fallback) {
  const auto text = environment(name);
  if (!text) return fallback;
  if (*text != "0" && *text != "1") fail<ArgumentError>("{} must be 0 or 1, not '{}'", name, *text);
  return *text == "1";
}

IntegerOverflow parse_overflow(std::string_view mode) {
  if (mode == "warn") return IntegerOverflow::Warn;
  if (mode == "raise") return IntegerOverflow::Raise;
  if (mode == "wrap") return IntegerOverflow::Wrap;
  fail<ArgumentError>("integer overflow must be 'warn', 'raise' or 'wrap', not '{}'", mode);
}

}  // namespace

size_t checked_threads(size_t threads) {
  return checked_count("the thread count", threads, kMaxThreads);
}

size_t parse_memory_size(std::string_view text) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},      {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
      {"tb", 1e12}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  std::string unit;
  for (const char letter : std::string_view(end, text.end())) {
    if (letter != ' ') unit += ascii_lower_letter(letter);
  }
  for (const auto& [name, scale] : kUnits) {
    const double bytes = number * scale;
    if (error == std::errc{} && unit == name && bytes >= 1 && bytes < 0x1p63) {
      return static_cast<size_t>(bytes);
    }
  }
  fail<ArgumentError>("'{}' is not a memory size; write it like '256MB' or '2GiB'", text);
}

namespace {

std::string default_spill_directory() {
  if (const auto given = environment("FRAZIL_SPILL_DIRECTORY")) return std::string(*given);
  const std::array<std::string, 3> candidates{std::string(environment("TMPDIR").value_or("/tmp")),
                                              "/var/tmp", "/tmp"};
  return prefer_disk(candidates);
}

Settings read_environment() {
  allow_simd(environment_flag("FRAZIL_SIMD", !environment_flag("FRAZIL_PORTABLE", false)));
  const auto limit = environment("FRAZIL_MEMORY_LIMIT");
  return {
      .batch_rows = environment_count("FRAZIL_BATCH_ROWS", kDefaultBatchRows, kMaxBatchRows),
      .threads = environment_count("FRAZIL_MAX_THREADS", available_cores(), kMaxThreads),
      .memory_limit = limit ? parse_memory_size(*limit) : available_memory() / 5 * 4,
      .optimize = environment_flag("FRAZIL_OPTIMIZE", true),
      .maintain_order = environment_flag("FRAZIL_MAINTAIN_ORDER", false),
      .force_spill = environment_flag("FRAZIL_FORCE_SPILL", false),
      .integer_overflow = parse_overflow(environment("FRAZIL_INTEGER_OVERFLOW").value_or("raise")),
      .spill_directory = default_spill_directory()};
}

// Keeps every combination that was ever set, once, so that readers need no lock.
class ProcessSettings {
 public:
  static ProcessSettings& instance() {
    static auto& one = *new ProcessSettings;  // Outlives threads that run during exit.
    return one;
  }

  const Settings& current() const { return *current_; }

  template <typename Change>
  void change(const Change& apply) {
    const std::scoped_lock lock(mutex_);
    Settings next = current();
    apply(next);
    current_ = &*known_.insert(std::move(next)).first;
  }

 private:
  ForkSafeMutex mutex_;
  std::set<Settings> known_{read_environment()};
  std::atomic<const Settings*> current_{&*known_.begin()};
};

template <typename Value>
void set(Value Settings::* member, Value value) {
  ProcessSettings::instance().change([&](Settings& next) { next.*member = std::move(value); });
}

// The allocator is in a lower layer than the settings, so it gets the limit through a callback.
const bool kIsAllocatorTold = (ask_for_process_limit_with(Config::memory_limit), true);

}  // namespace

const Settings& process_settings() { return ProcessSettings::instance().current(); }

size_t Config::batch_rows() { return process_settings().batch_rows; }
void Config::set_batch_rows(size_t rows) {
  set(&Settings::batch_rows, checked_count("the batch size", rows, kMaxBatchRows));
}

size_t Config::max_threads() { return process_settings().threads; }
void Config::set_max_threads(size_t threads) { set(&Settings::threads, checked_threads(threads)); }

bool Config::optimize() { return process_settings().optimize; }
void Config::set_optimize(bool enabled) { set(&Settings::optimize, enabled); }

// The environment is read first, so that it does not overrule this later.
bool Config::simd() {
  process_settings();
  return is_simd_allowed();
}
void Config::set_simd(bool enabled) {
  process_settings();
  allow_simd(enabled);
}

bool Config::maintain_order() { return process_settings().maintain_order; }
void Config::set_maintain_order(bool enabled) { set(&Settings::maintain_order, enabled); }

IntegerOverflow Config::integer_overflow() { return process_settings().integer_overflow; }
void Config::set_integer_overflow(std::string_view mode) {
  set(&Settings::integer_overflow, parse_overflow(mode));
}

size_t Config::memory_limit() { return process_settings().memory_limit; }
void Config::set_memory_limit(size_t bytes) {
  if (bytes == 0) fail<ArgumentError>("the memory limit must be positive");
  set(&Settings::memory_limit, bytes);
}
void Config::set_memory_limit(std::string_view size) { set_memory_limit(parse_memory_size(size)); }

std::string Config::spill_directory() { return process_settings().spill_directory; }
void Config::set_spill_directory(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) {
    throw IoError(fmt::format("the spill directory '{}' does not exist", path), ENOENT);
  }
  set(&Settings::spill_directory, std::filesystem::absolute(path).string());
}

bool Config::force_spill() { return process_settings().force_spill; }
void Config::set_force_spill(bool enabled) { set(&Settings::force_spill, enabled); }

void Config::restore_defaults() {
  ProcessSettings::instance().change(
      [fresh = read_environment()](Settings& next) { next = fresh; });
}

size_t thread_pool_size() { return Config::max_threads(); }

}  // namespace frazil
