#include "frazil/io/scan/inputs.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>

#include "frazil/base/check.h"
#include "frazil/fs/paths.h"

namespace frazil {
namespace {

constexpr size_t kPathsLookedUpAtOnce = 64;

}  // namespace

SearchOptions search_options(std::span<const Input> inputs, const ScanOptions& options,
                             FirstRead first_read, std::shared_ptr<KnownFooters> footers) {
  return {.glob = options.glob,
          .hidden_prefixes = options.hidden_file_prefix,
          .is_one_of_many = inputs.size() > 1,
          .first_read = first_read,
          .footers = std::move(footers)};
}

std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options,
                                    const SearchOptions& search) {
  // All inputs in one bucket share a file system, and so sign in once.
  std::map<std::string, std::shared_ptr<const FileSystem>> by_root;
  const auto start = [&](const Input& input) -> FileSystem::Finding {
    if (input.bytes) return [&input] { return std::vector{memory_file(input.path, input.bytes)}; };
    if (input.host) return input.host->start_finding(input.path, search);
    std::shared_ptr<const FileSystem>& system = by_root[url_root(input.path)];
    if (!system) system = file_system_for(input.path, options.storage_options);
    return system->start_finding(input.path, search);
  };
  std::vector<ScanFile> files;
  std::deque<FileSystem::Finding> findings;
  for (size_t next = 0; next < inputs.size() || !findings.empty(); findings.pop_front()) {
    while (next < inputs.size() && findings.size() < kPathsLookedUpAtOnce) {
      findings.push_back(start(inputs[next++]));
    }
    std::ranges::move(findings.front()(), std::back_inserter(files));
  }
  return numbered(std::move(files), search);
}

std::vector<ScanFile> numbered(std::vector<ScanFile> files, const SearchOptions& search) {
  std::erase_if(files, [&](const ScanFile& file) { return search.hides(file.path); });
  for (size_t i = 0; i < files.size(); ++i) {
    files[i].number = i;
    files[i].first_read = search.first_read;
  }
  return files;
}

std::string describe_inputs(std::span<const Input> inputs) {
  if (inputs.size() <= 1) return fmt::format("[{}]", inputs.empty() ? "" : inputs[0].path);
  return fmt::format("[{}, ... {} other sources]", inputs[0].path, inputs.size() - 1);
}

}  // namespace frazil
