#include "frazil/io/text/sampling.h"

#include <algorithm>

#include "frazil/fs/remote_file.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

constexpr size_t kStretchedBytes = 256 << 10;
constexpr size_t kLocalStretches = 32;
constexpr size_t kRemoteStretches = 4;  // Each costs a request.
constexpr size_t kFewestRecordsOfAFile = 10;

struct Place {
  size_t file;
  size_t offset;
  size_t end;
};

size_t unread_bytes(const UnreadText& text) {
  return text.body != nullptr && text.body->is_plain ? text.body->file_size - text.offset : 0;
}

std::vector<Place> place_stretches(std::span<const UnreadText> files) {
  size_t total = 0;
  size_t count = kLocalStretches;
  for (const UnreadText& text : files) {
    total += unread_bytes(text);
    if (unread_bytes(text) > 0 && text.body->source.file.is_remote) count = kRemoteStretches;
  }
  std::vector<Place> places;
  size_t before = 0;  // The unread bytes of earlier files.
  size_t next = 1;
  for (size_t file = 0; file < files.size(); ++file) {
    const size_t bytes = unread_bytes(files[file]);
    const size_t first = files[file].offset;
    if (total <= kStretchedBytes) {
      if (bytes > 0) places.push_back({file, first, first + bytes});
      continue;
    }
    for (; next <= count && total * next / count <= before + bytes; ++next) {
      const size_t end = total * next / count - before;
      places.push_back({file, first + end - std::min(end, kStretchedBytes / count), first + end});
    }
    before += bytes;
  }
  return places;
}

}  // namespace

InferenceScope inference_scope(std::optional<size_t> infer_schema_length, bool drops_misfits,
                               const SchemaRules& rules) {
  if (!infer_schema_length) return InferenceScope::AllRecords;
  // With no records to infer types from, the spelling of given ones must still be found.
  if (infer_schema_length != kInferFromSample && infer_schema_length != 0U)
    return InferenceScope::FirstRecords;
  return drops_misfits || rules.is_widened ? InferenceScope::AllRecords : InferenceScope::Sample;
}

size_t records_from_each(size_t files) {
  return std::max(kSampledRecords / files, kFewestRecordsOfAFile);
}

std::vector<Stretch> read_stretches(std::span<const UnreadText> files) {
  const std::vector<Place> places = place_stretches(files);
  std::vector<Stretch> stretches(places.size());
  std::vector<FetchedRanges> held;
  for (const auto [file, offset, end] : places) {
    if (const auto remote = as_remote(files[file].body->source.file)) {
      held.push_back(remote->fetch({{offset, end - offset}}, nullptr));
    }
  }
  parallel_for(places.size(), [&](size_t i) {
    const auto [file, offset, end] = places[i];
    const TextBody& body = *files[file].body;
    Stretch& stretch = stretches[i];
    stretch = {file, body.source.file.open()->read(offset, end - offset),
               offset == files[file].offset, end == body.file_size};
    if (stretch.starts_at_record) return;
    const size_t start = std::min(stretch.text().find('\n'), stretch.bytes.size() - 1) + 1;
    stretch.bytes = stretch.bytes.slice(start, stretch.bytes.size() - start);
  });
  return stretches;
}

}  // namespace frazil
