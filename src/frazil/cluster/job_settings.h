// The coordinator's settings, where they bear on a plan or on its answer.
#pragma once

#include "frazil/serial/bytes.h"

namespace frazil {

class JobSettings {
 public:
  class Scope;

  static JobSettings current();
  static JobSettings read(SerialReader& in);
  void write(SerialWriter& out) const;

  // With this process's threads and memory limit. Planning needs the coordinator's, since sources
  // size their morsels by them.
  JobSettings for_running() const;

 private:
  void apply() const;

  std::vector<uint64_t> values_;
};

// Makes them the process's for as long as it lives.
class JobSettings::Scope {
 public:
  explicit Scope(const JobSettings& settings) { settings.apply(); }
  ~Scope() { outer_.apply(); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  JobSettings outer_ = current();
};

}  // namespace frazil
