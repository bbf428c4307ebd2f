#include "frazil/cluster/job_settings.h"

#include <array>

#include "frazil/base/config.h"

namespace frazil {
namespace {

struct JobSetting {
  uint64_t (*get)();
  void (*set)(uint64_t);
  bool is_for_planning = false;
};

constexpr std::array kOverflowModes{"warn", "raise", "wrap"};

constexpr std::array<JobSetting, 6> kJobSettings{{
    {Config::max_threads, Config::set_max_threads, true},
    {Config::memory_limit, Config::set_memory_limit, true},
    {Config::batch_rows, Config::set_batch_rows},
    {[]() -> uint64_t { return Config::maintain_order(); },
     [](uint64_t value) { Config::set_maintain_order(value != 0); }},
    {[]() -> uint64_t { return Config::force_spill(); },
     [](uint64_t value) { Config::set_force_spill(value != 0); }},
    {[] { return static_cast<uint64_t>(Config::integer_overflow()); },
     [](uint64_t value) {
       Config::set_integer_overflow(kOverflowModes[value % kOverflowModes.size()]);
     }},
}};

}  // namespace

JobSettings JobSettings::current() {
  JobSettings settings;
  for (const JobSetting& setting : kJobSettings) settings.values_.push_back(setting.get());
  return settings;
}

JobSettings JobSettings::read(SerialReader& in) {
  JobSettings settings;
  for (size_t i = 0; i < kJobSettings.size(); ++i) settings.values_.push_back(in.read_number());
  return settings;
}

void JobSettings::write(SerialWriter& out) const {
  for (const uint64_t value : values_) out.write_number(value);
}

JobSettings JobSettings::for_running() const {
  JobSettings settings = *this;
  for (size_t i = 0; i < kJobSettings.size(); ++i) {
    if (kJobSettings[i].is_for_planning) settings.values_[i] = kJobSettings[i].get();
  }
  return settings;
}

void JobSettings::apply() const {
  for (size_t i = 0; i < kJobSettings.size(); ++i) {
    if (kJobSettings[i].get() != values_[i]) kJobSettings[i].set(values_[i]);
  }
}

}  // namespace frazil
