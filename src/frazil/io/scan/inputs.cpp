#include "frazil/io/scan/inputs.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "frazil/base/check.h"
#include "frazil/fs/file_system.h"
#include "frazil/fs/paths.h"

namespace frazil {

std::vector<ScanFile> expand_inputs(std::span<const Input> inputs, const ScanOptions& options) {
  const SearchOptions search = {.glob = options.glob,
                                .hidden_prefixes = options.hidden_file_prefix,
                                .is_one_of_many = inputs.size() > 1};
  // Connecting is slow, so all inputs in one bucket share a file system.
  std::map<std::string, std::shared_ptr<const FileSystem>> by_root;
  std::vector<ScanFile> files;
  for (const auto& [path, bytes, host] : inputs) {
    if (bytes) {
      files.push_back(memory_file(path, bytes));
      continue;
    }
    std::shared_ptr<const FileSystem> unshared;
    std::shared_ptr<const FileSystem>& system = host ? unshared : by_root[url_root(path)];
    if (!system) system = file_system_for(path, options.storage_options, host);
    std::ranges::move(system->find(path, search), std::back_inserter(files));
  }
  std::erase_if(files, [&](const ScanFile& file) { return search.hides(file.path); });
  for (size_t i = 0; i < files.size(); ++i) files[i].number = i;
  return files;
}

std::string describe_inputs(std::span<const Input> inputs) {
  if (inputs.size() <= 1) return fmt::format("[{}]", inputs.empty() ? "" : inputs[0].path);
  return fmt::format("[{}, ... {} other sources]", inputs[0].path, inputs.size() - 1);
}

}  // namespace frazil
