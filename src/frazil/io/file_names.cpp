#include "frazil/io/file_names.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "frazil/base/ascii.h"

namespace frazil {
namespace {

std::string lower_extension(const std::filesystem::path& name) {
  return ascii_lower(name.extension().native());
}

}  // namespace

FileName::FileName(std::string_view path) {
  static const std::map<std::string, std::string> kCompressions{
      {".gz", "gzip"}, {".zst", "zstd"}, {".zstd", "zstd"}, {".bz2", "bzip2"},
      {".xz", "xz"},   {".lz4", "lz4"},  {".zip", "zip"}};
  static const std::map<std::string, std::string> kFormats{
      {".parquet", "parquet"},   {".parq", "parquet"}, {".pq", "parquet"},
      {".csv", "csv"},           {".tsv", "csv"},      {".arrow", "ipc"},
      {".arrows", "ipc_stream"}, {".feather", "ipc"},  {".ipc", "ipc"},
      {".ndjson", "ndjson"},     {".jsonl", "ndjson"}, {".json", "json"}};
  const size_t scheme = path.find("://");
  if (scheme != std::string_view::npos) path = path.substr(0, path.find('?'));
  while (path.ends_with('/')) path.remove_suffix(1);
  std::filesystem::path name = std::filesystem::path(path).filename();
  // What follows the last slash of a URL without a path is its user and host.
  if (scheme != std::string_view::npos && path.rfind('/') <= scheme + 2 &&
      name.string().find('@') != std::string::npos) {
    name = "file";
  }
  if (const auto found = kCompressions.find(lower_extension(name)); found != kCompressions.end()) {
    compression = found->second;
    name = name.stem();
  }
  stem = name.stem().string();
  extension = lower_extension(name);
  if (const auto found = kFormats.find(extension); found != kFormats.end()) format = found->second;
}

}  // namespace frazil
