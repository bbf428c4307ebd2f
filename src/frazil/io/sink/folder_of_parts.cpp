#include "frazil/io/sink/folder_of_parts.h"

#include <algorithm>

namespace frazil {

void FolderOfParts::publish(const std::vector<WrittenFile>& files) {
  const bool has_rows = std::ranges::any_of(files, [](const auto& file) { return file.rows > 0; });
  std::map<std::string, size_t> counts;
  std::vector<std::string> names;
  std::vector<WrittenFile> written;
  for (const WrittenFile& file : files) {
    // An empty file only says what the columns are.
    if (file.rows == 0 && (has_rows || !names.empty())) continue;
    const size_t start = file.path.find('/', scratch().size() + 1) + 1;
    const size_t end = file.path.rfind('/') + 1;
    const std::string folder = file.path.substr(start, end - start);
    names.push_back(folder_.claim(folder_.numbered_name(folder, counts[folder]++)));
    folder_.adopt(file.path, names.back());
    written.push_back({folder_.final_path(names.back()), file.rows, file.bytes});
  }
  if (folder_.publish(names) && on_published_) on_published_(written);
}

}  // namespace frazil
