#include "frazil/io/detect_format.h"

#include "frazil/base/check.h"
#include "frazil/context/planning_scope.h"
#include "frazil/fs/paths.h"
#include "frazil/fs/pipe_input.h"
#include "frazil/io/codec/unpack.h"
#include "frazil/io/csv/csv_file.h"
#include "frazil/io/file_names.h"
#include "frazil/io/json/records.h"
#include "frazil/io/parquet/footer.h"
#include "frazil/io/scan/inputs.h"

namespace frazil {
namespace {

using namespace std::string_view_literals;

// Leaves a pipe's bytes for the scan, however the look at them ends.
class FirstFiles {
 public:
  FirstFiles(std::span<const Input> inputs, const ScanOptions& scan)
      : files_(expand_inputs(inputs, scan, search_options(inputs, scan, FirstRead::BothEnds))) {
    if (files_.empty()) fail<ComputeError>("no file was found at {}", describe_inputs(inputs));
  }
  ~FirstFiles() {
    for (const ScanFile& file : files_) {
      if (file.pipe) file.pipe->put_back();
    }
  }
  FirstFiles(const FirstFiles&) = delete;
  FirstFiles& operator=(const FirstFiles&) = delete;

  const std::vector<ScanFile>& all() const { return files_; }

 private:
  std::vector<ScanFile> files_;
};

std::string format_by_name(const FileName& name) {
  if (name.format.starts_with("ipc")) return "ipc";
  if (name.format == "parquet") return name.format;
  for (const char* workbook : {".xlsx", ".xlsm", ".xlsb", ".xls"}) {
    if (name.extension == workbook) return "excel";
  }
  return name.extension == ".ods" || name.extension == ".avro" ? name.extension.substr(1) : "";
}

// Lines are quicker to cut and to sample than a document, so JSON is read as lines if it can be.
bool starts_with_object_on_one_line(TextStream& stream) {
  for (;; stream.grow()) {
    const std::string_view text = stream.text();
    const auto extent =
        stream.reaches_end() ? json::Records::Extent::Last : json::Records::Extent::Start;
    if (const auto line = json::Records(json::Framing::Lines, text, extent).next()) {
      const auto object =
          json::Records(json::Framing::Objects, *line, json::Records::Extent::Start).next();
      return object && line->find_first_not_of(" \t", object->size()) == std::string_view::npos;
    }
    if (stream.reaches_end() || text.size() > kMaxRecordBytes / 2) return false;
  }
}

std::string text_format_of(const ScanFile& file, const std::string& named) {
  if (named == "csv") return named;
  TextStream stream({file});
  std::string start;
  for (const char letter : stream.text()) {
    if (" \t\r\n"sv.find(letter) == std::string_view::npos) start += letter;
    if (start.size() == 2) break;
  }
  if (named == "ndjson" && start != "[{") return named;
  if (start == "{\"" || start == "{}")
    return starts_with_object_on_one_line(stream) ? "ndjson" : "json";
  return start == "[{" || start == "[]" || named == "json" ? "json" : "csv";
}

std::string format_of(const ScanFile& file) {
  const FileName name(file.path);
  if (std::string format = format_by_name(name); !format.empty()) return format;
  FileBytes bytes(file);
  const std::string_view start = bytes.start();
  if (start.starts_with("PAR1\x15")) return "parquet";
  if (start.starts_with("ARROW1\0\0"sv) || start.starts_with("\xFF\xFF\xFF\xFF")) return "ipc";
  return start.starts_with("Obj\1") ? "avro" : text_format_of(file, name.format);
}

void add_text_details(const TextStream& stream, FilesLayout& layout) {
  layout.details.emplace_back("encoding", stream.encoding());
  if (!stream.compression().empty())
    layout.details.emplace_back("compression", stream.compression());
}

// Returns the estimate of its rows.
size_t add_dialect(const ScanFile& file, const ScanOptions& scan, const CsvOptions& options,
                   FilesLayout& layout) {
  const SchemaRules rules(scan);
  const csv::CsvFile found = csv::Inspector{options, rules}.inspect(file, 0, [](auto&) {});
  const csv::Syntax& syntax = found.syntax;
  auto& details = layout.details;
  details.emplace_back(
      "separator", fmt::format("{:?}", syntax.separator_text() + (syntax.skips_space ? " " : "")));
  if (syntax.quote) details.emplace_back("quote", std::string{*syntax.quote});
  if (syntax.escape) details.emplace_back("escape", std::string{*syntax.escape});
  details.emplace_back("first row", fmt::format("line {}", found.body.first_line));
  return found.body.estimated_rows;
}

// Returns its rows.
size_t add_row_groups(const ScanFile& file, FilesLayout& layout) {
  constexpr std::array kCodecNames{"uncompressed", "snappy", "gzip", "brotli",
                                   "zstd",         "lz4",    "lz4",  "lz4"};
  parquet_io::SharedByFooters shared;
  const parquet_io::Footer footer(file, shared);
  layout.details.emplace_back("row groups", std::to_string(footer.groups().size()));
  size_t rows = 0;
  for (size_t group = 0; group < footer.groups().size(); ++group) {
    size_t bytes = 0;
    Codec codec = Codec::None;
    for (const parquet_io::ChunkLocation& chunk : footer.chunks(group)) {
      bytes += chunk.stored_size;
      codec = std::max(codec, chunk.codec);
    }
    rows += footer.groups()[group].rows;
    layout.details.emplace_back(fmt::format("row group {}", group),
                                fmt::format("{} rows, {} bytes, {}", footer.groups()[group].rows,
                                            bytes, kCodecNames.at(static_cast<size_t>(codec))));
  }
  return rows;
}

}  // namespace

DetectedFormat detect_format(std::span<const Input> inputs, const ScanOptions& scan) {
  if (inputs.empty()) fail<ArgumentError>("a format cannot be told without a file");
  if (std::string format = format_by_name(FileName(inputs[0].path)); !format.empty())
    return {format};
  const PlanningScope planning;
  const FirstFiles files(inputs, scan);
  const ScanFile& first = files.all()[0];
  const std::string folder = without_last_slash(resolve_path(inputs[0].path)) + "/";
  return {format_of(first), inputs.size() == 1 && first.path.starts_with(folder)};
}

FilesLayout inspect_layout(std::span<const Input> inputs, const ScanOptions& scan,
                           const CsvOptions& csv) {
  const PlanningScope planning;
  const FirstFiles files(inputs, scan);
  const ScanFile& first = files.all()[0];
  FilesLayout layout{format_of(first), files.all().size()};
  std::optional<size_t> first_rows;
  if (layout.format == "parquet") {
    first_rows = add_row_groups(first, layout);
  } else if (layout.format == "csv" || layout.format.ends_with("json")) {
    const TextStream stream({first, csv.encoding});
    if (layout.format == "csv") first_rows = add_dialect(first, scan, csv, layout);
    if (layout.format == "ndjson") first_rows = TextBody(stream).estimated_rows;
    if (!stream.is_plain()) first_rows.reset();
    add_text_details(stream, layout);
  }
  if (std::ranges::any_of(files.all(), [](const ScanFile& file) { return file.pipe != nullptr; }))
    return layout;
  size_t bytes = 0;
  for (const ScanFile& file : files.all()) bytes += file.open()->size();
  layout.bytes = bytes;
  if (const size_t own = first.open()->size(); first_rows > 0U && own > 0)
    layout.estimated_rows = static_cast<size_t>(uint128_t{*first_rows} * bytes / own);
  return layout;
}

}  // namespace frazil
