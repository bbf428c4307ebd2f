// Feeds libFuzzer's inputs to the parser that FRAZIL_FUZZ_TARGET names. `make fuzz` runs it.
// Any input may be refused, but none may crash, hang, or break an invariant.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "frazil/frazil.h"
#include "frazil/fs/http/xml.h"
#include "frazil/io/avro/records.h"
#include "frazil/io/lake/deletion_vector.h"
#include "frazil/serial/plan_format.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

const QueryOptions kBrief{.timeout = 1.0};

// Printing and writing read every value, so a column that points astray shows.
void use(const DataFrame& rows) {
  std::ostringstream() << rows;
  rows.head(1000).lazy().serialize();
}

// Removes the input's first line, which chooses options.
std::string take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(input.size(), line.size() + 1));
  return std::string(line);
}

void use_in_parts(const LazyFrame& rows) {
  use(rows.collect(kBrief));
  // A filter and a slice skip values, which is other code.
  use(rows.filter(nth(0).is_not_null()).collect(kBrief));
  use(rows.slice(3, 5).collect(kBrief));
}

void parquet(std::string_view input) { use_in_parts(scan_parquet(Input::of_bytes(input))); }

// A file or a stream.
void ipc_data(std::string_view input) { use_in_parts(scan_ipc(Input::of_bytes(input))); }

// The input is a count of records and their bytes. Python parses schemas, so this has one with
// every kind of value. The seeds follow it.
void avro(std::string_view input) {
  if (input.empty()) return;
  using Kind = AvroEncoding::Kind;
  const auto holding = [](Kind kind, std::vector<AvroEncoding> parts) {
    return AvroEncoding{.kind = kind, .parts = std::move(parts)};
  };
  const AvroEncoding number =
      holding(Kind::Union, {{Kind::Null}, {Kind::Long}, {Kind::Float}, {Kind::Double}});
  const std::vector<std::pair<AvroEncoding, DataType>> columns{
      {{Kind::Boolean}, Boolean},
      {{Kind::Int}, Int32},
      {{Kind::Long}, Time},
      {{Kind::Bytes}, String},
      {{Kind::Bytes}, Decimal(20, 3)},
      {{Kind::Fixed, 2}, Binary},
      {{Kind::Enum, 0, {"x", "y"}}, String},
      {holding(Kind::Array, {number}), List(Float64)},
      {holding(Kind::Map, {number}), Map(String, Float64)}};
  AvroEncoding record{Kind::Record};
  std::vector<Field> fields;
  for (const auto& [encoding, type] : columns) {
    record.parts.push_back(encoding);
    fields.push_back({std::to_string(fields.size()), type});
  }
  const AvroBlock block{static_cast<uint8_t>(input[0]), input.substr(1)};
  use(DataFrame(decode_avro(record, Struct(std::move(fields)), {&block, 1})));
}

// The input is a line that picks an encoding, and then a file, which may be compressed or zipped.
void packed_text(std::string_view input) {
  // A fixed list, since iconv loads a library for each encoding.
  constexpr std::array kEncodings{"utf8-lossy", "utf-16-le", "utf-32-lossy",     "cp1252",
                                  "cp1258",     "shift_jis", "iso2022_jp-lossy", "gb18030"};
  const std::string name = take_line(input);
  LinesOptions options;
  if (std::ranges::count(kEncodings, name) > 0) options.encoding = name;
  // A few bytes may unpack to gigabytes.
  use(scan_lines(Input::of_bytes(input), options).head(100'000).collect(kBrief));
}

void csv(std::string_view input) {
  const std::string flags = take_line(input);
  const auto has = [&](char flag) { return flags.find(flag) != std::string::npos; };
  CsvOptions options{.has_header = !has('h'),
                     .comment_prefix = has('#') ? "#" : "",
                     .infer_schema_length = has('2') ? 2 : kInferFromSample,
                     .try_parse_dates = has('d'),
                     .ignore_errors = has('i'),
                     .on_bad_lines = has('s') ? "skip" : "raise"};
  if (has('q')) options.quote_char.reset();
  if (has('t')) options.truncate_ragged_lines = true;
  if (has('n')) options.null_values = {"NA"};
  if (has('.')) options.thousands_separator = '.';
  if (has('e')) options.escape_char = '\\';
  if (has('|')) options.separator = Separator(has(';') ? "|;|" : "||");
  if (has('D')) options.dtypes = {Decimal(20, 3)};
  const LazyFrame rows = scan_csv(Input::of_bytes(input), options);
  use((has('l') ? rows.select({len()}) : has('p') ? rows.select({nth(-1)}) : rows).collect(kBrief));
}

void json(std::string_view input) {
  const std::string flags = take_line(input);
  const JsonOptions options{.infer_schema_length = flags.starts_with('2') ? 2 : kInferFromSample,
                            .on_bad_lines = flags.ends_with('s') ? "skip" : "raise"};
  const Input bytes = Input::of_bytes(input);
  use((input.starts_with('[') ? scan_json(bytes, options) : scan_ndjson(bytes, options))
          .collect(kBrief));
}

// The input is lines: flags, a format, and the text to parse.
void dates(std::string_view input) {
  const std::string flags = take_line(input);
  const std::string given = take_line(input);
  const auto has = [&](char flag) { return flags.find(flag) != std::string::npos; };
  const std::optional<std::string> format = given.empty() ? std::nullopt : std::optional(given);
  ToDatetimeOptions options{.strict = has('s'), .exact = !has('x')};
  if (has('n')) options.time_unit = TimeUnit::Nanoseconds;
  if (has('z')) options.time_zone = "Europe/Oslo";
  const StringExpr text = col("line").str();
  const Expr parsed = has('d')   ? text.to_date(format, {options.strict, options.exact})
                      : has('t') ? text.to_time(format, options.strict)
                                 : text.to_datetime(format, options);
  use(scan_lines(Input::of_bytes(input))
          .select({parsed, parsed.dt().to_string(format).alias("written")})
          .collect(kBrief));
}

// The input is lines: a pattern, a replacement, and the text to search.
void regex(std::string_view input) {
  const auto next_line = [&] { return lit(replace_invalid_utf8(take_line(input))); };
  const Expr pattern = next_line();
  const Expr replacement = next_line();
  const StringExpr text = col("line").str();
  use(scan_lines(Input::of_bytes(input))
          .select({text.contains(pattern), text.extract_all(pattern).alias("matches"),
                   text.replace_all(pattern, replacement).alias("replaced")})
          .collect(kBrief));
}

// As a log holds one, so that no checksum refuses the changes.
void deletions(std::string_view input) {
  lake::RowMask mask(200'000);
  lake::apply_deletion_vector({.held = std::string(input)}, nullptr, mask);
}

void xml(std::string_view input) { http::parse_xml(input).text_of("Code"); }

// A changed plan must not reach whatever files or hosts it comes to name.
class TablesOnly final : public Host {
 public:
  std::shared_ptr<const Source> source(const Options& recipe) const override {
    if (recipe.has("format")) throw ComputeError("this plan reads files");
    return Host::source(recipe);
  }
};

void plan(std::string_view input) {
  const Buffer bytes = Buffer::copy_of(input.data(), input.size());
  seal_plan(bytes);  // Else the checksum would refuse every change.
  use(LazyFrame::from_plan(deserialize_query(bytes, TablesOnly())).collect(kBrief));
}

// Errors that need no data come from the parser and the binder; running tests the plan that they
// made.
void statement(std::string_view input) {
  const LazyFrame table = sql("VALUES (1, 2::BIGINT, NULL::INT, 'x'), (NULL, 2, 0, NULL)");
  SQLContext context({.allow_file_reads = false, .allow_file_writes = false});
  for (const char* name : {"t", "u", "v"})
    context.register_table(name, sql("FROM t x(a, b, c, s)", {{"t", table}}).collect());
  use(context.execute(std::string(input), {}, kBrief).collect(kBrief));
}

auto chosen_target() {
  const std::map<std::string, void (*)(std::string_view)> targets{
      {"parquet", parquet},  {"csv", csv},       {"json", json},           {"dates", dates},
      {"plan", plan},        {"sql", statement}, {"ipc", ipc_data},        {"avro", avro},
      {"text", packed_text}, {"regex", regex},   {"deletions", deletions}, {"xml", xml}};
  const char* name = std::getenv("FRAZIL_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  return targets.at(name != nullptr ? name : "");
}

}  // namespace
}  // namespace frazil

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace frazil;
  static const auto kTarget = chosen_target();
  Config::set_max_threads(1);
  Config::set_memory_limit("200MB");
  Config::set_integer_overflow("wrap");
  Config::set_batch_rows(size % 2 == 0 ? 16384 : 7);
  Config::set_simd(size % 3 != 0);
  try {
    kTarget({reinterpret_cast<const char*>(data), size});
  } catch (const InternalError& error) {
    std::cerr << error.what() << '\n';
    std::abort();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
  return 0;
}
