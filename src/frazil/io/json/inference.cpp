#include "frazil/io/json/inference.h"

#include <map>
#include <mutex>

#include "frazil/fs/opening.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil::json {
namespace {

using Extent = Records::Extent;

constexpr size_t kFilesAtOnce = 128;

struct FileStart {
  JsonFile file;
  Shape shape = {};
  size_t rows = 0;  // That `shape` has seen.
  bool has_records = false;
  std::optional<size_t> unread_offset = {};
};

JsonFile find_body(TextStream& stream, JsonLayout layout) {
  if (layout == JsonLayout::Lines) return {TextBody(stream), Framing::Lines};
  size_t start = 0;
  while ((start = stream.text().find_first_not_of(" \t\r\n")) == std::string_view::npos) {
    if (stream.reaches_end()) return {TextBody(stream), Framing::Objects};
    stream.grow();
  }
  return {TextBody(stream), stream.text()[start] == '[' ? Framing::Array : Framing::Objects};
}

bool add_record(Parser& parser, std::string_view record, Shape& shape) {
  const bool is_object =
      parser.parse(record) == Parser::Fault::None && parser.root().kind == Value::Kind::Object;
  if (is_object) shape.add(parser.root());
  return is_object;
}

Shape shape_of(Records records) {
  Parser parser;
  Shape shape;
  while (const std::optional<std::string_view> record = records.next())
    add_record(parser, *record, shape);
  return shape;
}

FileStart read_start(const TextFile& source, JsonLayout layout, size_t rows) {
  TextStream stream(source);
  FileStart start{find_body(stream, layout)};
  for (Parser parser;; stream.grow()) {
    Records records(start.file.framing, stream.text(),
                    stream.reaches_end() ? Extent::Last : Extent::Start);
    for (size_t end = 0; const auto record = records.next(); end = records.position()) {
      start.has_records = true;
      if (start.rows == rows) {
        start.unread_offset = stream.offset() + end;
        return start;
      }
      if (add_record(parser, *record, start.shape)) ++start.rows;
    }
    if (stream.reaches_end() || !records.fault().empty()) return start;
    // A cut between CR and LF makes the stream's line count wrong, but nothing reads that again.
    stream.consume(records.position());
    if (start.rows == rows) {
      start.unread_offset = stream.offset();
      return start;
    }
  }
}

// Shapes are merged in block order, so that keys keep their order of first appearance.
Shape shape_of_all(const JsonFile& file) {
  std::mutex mutex;
  std::map<size_t, Shape> waiting;
  size_t next = 0;
  Shape all;
  const auto add_block = [&](size_t index, const TextBlock& block) {
    Shape own =
        shape_of({file.framing, block.text(), block.is_last ? Extent::Last : Extent::Whole});
    const std::scoped_lock lock(mutex);
    waiting[index] = std::move(own);
    for (; const auto ready = waiting.extract(next); ++next) all.add(ready.mapped());
  };
  for_each_block(
      file.body, [&](std::string_view text) { return whole_records(file.framing, text); },
      add_block);
  return all;
}

// Long files supply the records that short ones could not, and then stretches from further on.
void complete_sample(std::span<std::optional<FileStart>> starts, JsonLayout layout) {
  size_t rows = 0;
  for (const auto& start : starts) rows += start.value().rows;
  std::vector<UnreadText> unread(starts.size());
  for (size_t i = 0; i < starts.size(); ++i) {
    FileStart& start = starts[i].value();
    if (start.unread_offset && rows + starts.size() <= kSampledRecords) {
      rows -= start.rows;
      start = read_start(start.file.body.source, layout, kSampledRecords - rows);
      rows += start.rows;
    }
    // Only a line's end shows where a record starts.
    if (start.unread_offset && layout == JsonLayout::Lines)
      unread[i] = {&start.file.body, *start.unread_offset};
  }
  for (const Stretch& stretch : read_stretches(unread)) {
    starts[stretch.file].value().shape.add(shape_of(
        {Framing::Lines, stretch.text(), stretch.reaches_end ? Extent::Last : Extent::Start}));
  }
}

}  // namespace

InspectedFiles inspect_files(std::span<const ScanFile> sources, JsonLayout layout,
                             const std::optional<std::string>& encoding, InferenceScope scope,
                             size_t rows, bool from_each) {
  InspectedFiles result{.inferred_files = sources.size()};
  std::vector<std::optional<FileStart>> starts(sources.size());
  // Thousands of files would have too many shapes to keep. What completes their sample comes after.
  const auto merge_if_many = [&](FileStart& start) {
    if (sources.size() > kFilesAtOnce) result.shape.add(std::exchange(start.shape, {}));
  };
  size_t first = 0;
  if (scope != InferenceScope::FirstRecords) {
    rows = records_from_each(sources.size());
  } else if (!from_each) {
    for (; first < sources.size() && rows > 0; ++first) {
      rows -= starts[first].emplace(read_start({sources[first], encoding}, layout, rows)).rows;
      merge_if_many(starts[first].value());
    }
    result.inferred_files = first;
  }
  for (; first < sources.size(); first += kFilesAtOnce) {
    const auto round =
        std::span(starts).subspan(first, std::min(kFilesAtOnce, sources.size() - first));
    open_side_by_side(sources.subspan(first, round.size()), [&](size_t i) {
      FileStart& start = round[i].emplace(read_start({sources[first + i], encoding}, layout, rows));
      if (scope != InferenceScope::AllRecords || !start.unread_offset) return;
      start.shape = shape_of_all(start.file);
      start.unread_offset.reset();
    });
    for (size_t i = 0; i < round.size(); ++i) merge_if_many(round[i].value());
  }
  if (scope == InferenceScope::Sample) complete_sample(starts, layout);
  for (std::optional<FileStart>& each : starts) {
    FileStart& start = each.value();
    result.files.push_back(std::move(start.file));
    result.shape.add(start.shape);
    result.has_records |= start.has_records;
    result.saw_all_records &= !start.unread_offset;
  }
  return result;
}

}  // namespace frazil::json
