#include "frazil/platform/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <vector>

#include "frazil/base/numbers.h"
#include "frazil/platform/portable.h"

namespace frazil {
namespace {

// Whether to read control groups and this process's status from /proc and /sys.
bool has_kernel_files() {
#ifdef __linux__
  return !is_portable_mode();
#else
  return false;
#endif
}

// What a thread takes of the address space: its stack, and an arena of the C library's allocator.
constexpr size_t kThreadAddressBytes = size_t{72} << 20;

// One of the kernel's trees of control groups, or a part of one, as a folder.
struct GroupMount {
  std::string controllers;  // Each between two commas. Empty for version 2.
  std::filesystem::path top_group;
  std::string folder;
};

// The kernel spells a space in a path as \040.
std::string without_octal_escapes(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos && at + 4 <= text.size();
       ++at) {
    text.replace(at, 4, 1,
                 static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return text;
}

std::vector<GroupMount> group_mounts(const std::string& root) {
  // A sandbox may serve these without listing them.
  std::vector<GroupMount> mounts = {{"", "/", "/sys/fs/cgroup"},
                                    {",memory,", "/", "/sys/fs/cgroup/memory"},
                                    {",cpu,", "/", "/sys/fs/cgroup/cpu"}};
  std::ifstream list(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(list, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // The fourth and fifth words are the top and the folder, and the last the options.
    std::istringstream text(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>{text}, {});
    if (words.size() < 5) continue;
    const bool is_version_2 = line.find(" - cgroup2 ") != std::string::npos;
    GroupMount mount{is_version_2 ? "" : "," + words.back() + ",", without_octal_escapes(words[3]),
                     without_octal_escapes(words[4])};
    std::erase_if(mounts, [&](const GroupMount& other) { return other.folder == mount.folder; });
    mounts.push_back(std::move(mount));
  }
  return mounts;
}

// The folders of this process's groups and of those above them, as far as they are mounted.
std::set<std::filesystem::path> group_folders(const std::string& root) {
  const std::vector<GroupMount> mounts = group_mounts(root);
  std::set<std::filesystem::path> folders;
  for (const GroupMount& mount : mounts) folders.insert(root + mount.folder);
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(memberships, id, ':') &&
                                           std::getline(memberships, controllers, ':') &&
                                           std::getline(memberships, group);) {
    for (const GroupMount& mount : mounts) {
      const auto both_have = [&](const char* name) {
        return ("," + controllers + ",").find(name) != std::string::npos &&
               mount.controllers.find(name) != std::string::npos;
      };
      const bool is_its_tree = (controllers.empty() && mount.controllers.empty()) ||
                               both_have(",memory,") || both_have(",cpu,");
      if (!is_its_tree) continue;
      std::filesystem::path folder = root + mount.folder;
      for (const auto& name : std::filesystem::path(group).lexically_relative(mount.top_group)) {
        if (name == "..") break;
        folders.insert(folder /= name);
      }
    }
  }
  return folders;
}

// For no limit, the files hold "max" or -1.
size_t next_limit(std::istream& text) {
  int64_t number = 0;
  return text >> number && number > 0 ? static_cast<size_t>(number) : SIZE_MAX;
}

size_t limit_in(const std::filesystem::path& path, std::string_view after_word = "") {
  std::ifstream text(path);
  for (std::string word; word != after_word && text >> word;) {
  }
  return next_limit(text);
}

size_t cores_of_quota(size_t quota, size_t period) {
  return quota == SIZE_MAX || period == SIZE_MAX ? SIZE_MAX : divide_up(quota, period);
}

// What `ulimit` leaves of a kind of memory. `used` names its line in the process's status.
size_t room_under_limit(int resource, std::string_view used) {
  rlimit limit = {};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  const size_t kibibytes = has_kernel_files() ? limit_in("/proc/self/status", used) : SIZE_MAX;
  return limit.rlim_cur - std::min(limit.rlim_cur, kibibytes == SIZE_MAX ? 0 : kibibytes << 10);
}

size_t address_room() {
  return std::min(room_under_limit(RLIMIT_AS, "VmSize:"), room_under_limit(RLIMIT_DATA, "VmData:"));
}

// Under `ulimit -v`, threads may take a quarter of the room.
size_t affordable_threads() { return address_room() / 4 / kThreadAddressBytes; }

GroupLimits container_limits() { return has_kernel_files() ? read_group_limits() : GroupLimits(); }

size_t schedulable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (!is_portable_mode() && sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
    return CPU_COUNT(&allowed);
#endif
  return static_cast<size_t>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

GroupLimits read_group_limits(const std::string& root) {
  GroupLimits limits;
  for (const std::filesystem::path& folder : group_folders(root)) {
    // Past memory.high, the kernel all but stops the process. Version 1 also tells the lowest limit
    // of the groups above, which a container cannot see.
    limits.memory =
        std::min({limits.memory, limit_in(folder / "memory.max"), limit_in(folder / "memory.high"),
                  limit_in(folder / "memory.limit_in_bytes"),
                  limit_in(folder / "memory.stat", "hierarchical_memory_limit")});
    std::ifstream both(folder / "cpu.max");
    const size_t quota = next_limit(both);
    limits.cores = std::min({limits.cores, cores_of_quota(quota, next_limit(both)),
                             cores_of_quota(limit_in(folder / "cpu.cfs_quota_us"),
                                            limit_in(folder / "cpu.cfs_period_us"))});
  }
  return limits;
}

size_t available_cores() {
  return std::max<size_t>(
      std::min({schedulable_cores(), container_limits().cores, affordable_threads()}), 1);
}

bool has_room_for_thread(size_t workers) { return workers < affordable_threads(); }

size_t available_memory() {
  const auto installed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // Half of the address space is for threads, mapped spill files and pages that are never touched.
  return std::min({installed, container_limits().memory, address_room() / 2});
}

}  // namespace frazil
