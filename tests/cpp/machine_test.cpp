#include "frazil/platform/machine.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace frazil {
namespace {

using Limits = std::pair<size_t, size_t>;  // Cores and bytes.

Limits limits_of_tree(const std::map<std::string, std::string>& files) {
  std::string root = std::filesystem::temp_directory_path() / "frazil-groups-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text << '\n';
  }
  const GroupLimits limits = read_group_limits(root);
  std::filesystem::remove_all(root);
  return {limits.cores, limits.memory};
}

TEST(ControlGroups, NoneOrNoLimit) {
  EXPECT_EQ(limits_of_tree({}), Limits(SIZE_MAX, SIZE_MAX));
  EXPECT_EQ(limits_of_tree({{"/proc/self/cgroup", "0::/"},
                            {"/sys/fs/cgroup/memory.max", "max"},
                            {"/sys/fs/cgroup/cpu.max", "max 100000"},
                            {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                            {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            Limits(SIZE_MAX, SIZE_MAX));
}

TEST(ControlGroups, Version2TakesTheLowestAboveIt) {
  EXPECT_EQ(limits_of_tree({{"/proc/self/cgroup", "0::/pods/pod/job"},
                            {"/sys/fs/cgroup/pods/cpu.max", "150000 100000"},
                            {"/sys/fs/cgroup/pods/pod/memory.high", "400"},
                            {"/sys/fs/cgroup/pods/pod/job/memory.max", "500"},
                            {"/sys/fs/cgroup/pods/other/memory.max", "1"}}),
            Limits(2, 400));
}

TEST(ControlGroups, Version1WithItsOwnGroupForEachController) {
  EXPECT_EQ(
      limits_of_tree(
          {{"/proc/self/cgroup", "5:cpuset:/x\n4:memory:/batch/job\n3:cpu,cpuacct:/slow\n0::/"},
           {"/proc/self/mountinfo",
            "30 25 0:26 / /cg/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
            "31 25 0:27 / /cg/the\\040memory rw - cgroup cgroup rw,memory"},
           {"/cg/the memory/memory.limit_in_bytes", "9223372036854771712"},
           {"/cg/the memory/batch/memory.limit_in_bytes", "500"},
           {"/cg/the memory/slow/memory.limit_in_bytes", "1"},
           {"/cg/cpu,cpuacct/slow/cpu.cfs_quota_us", "300000"},
           {"/cg/cpu,cpuacct/slow/cpu.cfs_period_us", "100000"}}),
      Limits(3, 500));
}

TEST(ControlGroups, AContainerSeesOnlyItsPartOfTheTree) {
  std::map<std::string, std::string> files = {
      {"/proc/self/cgroup", "4:memory:/docker/abc/inner"},
      {"/proc/self/mountinfo",
       "31 25 0:27 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory"},
      {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "900"},
      {"/sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "700"}};
  EXPECT_EQ(limits_of_tree(files).second, 700);
  files["/sys/fs/cgroup/memory/memory.stat"] = "cache 5\nhierarchical_memory_limit 600\nrss 1";
  EXPECT_EQ(limits_of_tree(files).second, 600);
}

}  // namespace
}  // namespace frazil
