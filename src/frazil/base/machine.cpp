#include "frazil/base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "frazil/base/numbers.h"

namespace frazil {
namespace {

// This process's control group (version 2) and its ancestors: a limit on any of them binds.
std::vector<std::filesystem::path> control_groups() {
  std::vector<std::filesystem::path> folders = {"/sys/fs/cgroup"};
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& part : std::filesystem::path(line.substr(4))) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

}  // namespace

size_t available_cores() {
  cpu_set_t allowed;
  size_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
  for (const auto& folder : control_groups()) {
    size_t quota = 0;
    size_t period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period && period > 0) {
      cores = std::min(cores, divide_up(quota, period));
    }
  }
  return std::max<size_t>(cores, 1);
}

size_t available_memory() {
  auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  std::vector<std::filesystem::path> files = {"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  for (const auto& folder : control_groups()) files.push_back(folder / "memory.max");
  for (const auto& file : files) {
    size_t limit = 0;
    if (std::ifstream(file) >> limit && limit > 0) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace frazil
