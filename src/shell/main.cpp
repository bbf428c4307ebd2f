// The `frazil` command: its arguments and its exit status.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "frazil/base/error.h"
#include "frazil/context/config.h"
#include "shell/commands.h"
#include "shell/console.h"
#include "shell/prompt.h"

namespace frazil::shell {
namespace {

constexpr int kFoundDifferences = 1;
constexpr int kFailed = 2;

constexpr const char* kExamples = R"(Examples:
  frazil sales.parquet                      Look at a file, a folder or a glob
  frazil                                    Open a SQL shell
  frazil -c "SELECT shop, sum(amount) FROM 'sales/*.csv' GROUP BY shop"
  cat log.ndjson | frazil -c "FROM stdin WHERE status >= 500"
  frazil stats sales.csv
  frazil convert sales.csv.gz sales --partition-by year
  frazil diff old.csv new.parquet --on id

The exit status is 0 for success, 1 if diff finds differences, and 2 for an error.)";

struct Arguments {
  Job job;
  std::vector<std::string> statements;
  std::vector<std::string> options;
  std::string memory_limit;
  std::optional<size_t> threads;
  std::optional<size_t> rows;
  std::optional<double> fraction;
  std::optional<int64_t> seed;
  std::vector<std::string> keys;
  Conversion conversion;
};

// One value each time, so that it does not take the paths after it.
CLI::Option* add_list(CLI::App& command, const char* flag, std::vector<std::string>& values,
                      const char* type, const char* purpose) {
  return command.add_option(flag, values, purpose)->type_name(type)->allow_extra_args(false);
}

template <typename T>
CLI::Option* add_count(CLI::App& command, const char* flag, std::optional<T>& value,
                       const char* purpose) {
  const CLI::Validator is_count(
      [](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; },
      "");
  return command.add_option(flag, value, purpose)->type_name("N")->check(is_count);
}

CLI::Option* add_choice(CLI::App& command, const char* flag, std::string& value,
                        const std::vector<std::string>& choices, const std::string& purpose) {
  return command.add_option(flag, value, purpose + ": " + CLI::detail::join(choices, ", "))
      ->type_name("NAME")
      ->check(CLI::IsMember(choices).description(""));
}

void add_shared_options(CLI::App& command, Arguments& given) {
  add_choice(command, "-f,--format", given.job.output.format, kOutputFormats,
             "By default a table at a terminal, and CSV in a pipe");
  add_list(command, "--columns", given.job.columns, "A,B", "Read only these columns")
      ->delimiter(',');
  add_list(command, "-o,--option", given.options, "NAME=VALUE",
           "A keyword of scan_csv, such as separator=';' or try_parse_dates=true");
  command.add_option("--memory-limit", given.memory_limit, "Such as 512MB; the rest goes to disk")
      ->type_name("SIZE");
  add_count(command, "--threads", given.threads, "By default, one for each core");
}

void describe_commands(CLI::App& program, Arguments& given) {
  const auto add_paths = [&](CLI::App& command, const char* name, const char* purpose) {
    return command.add_option(name, given.job.paths, purpose)->type_name("");
  };
  const auto add = [&](const char* name, const char* purpose, const char* example) -> CLI::App& {
    CLI::App& command = *program.add_subcommand(name, purpose);
    command.footer(std::string("Example:\n  frazil ") + name + " " + example);
    add_shared_options(command, given);
    return command;
  };
  constexpr const char* kFiles = "Files, folders, globs or URLs; - is standard input";
  program.footer(kExamples)->require_subcommand(0, 1);
  program.set_version_flag("--version", "frazil " FRAZIL_VERSION);
  CLI::Option* const files = add_paths(program, "FILE", kFiles);
  add_list(program, "-c,--command", given.statements, "SQL", "Run this; a pipe is the table stdin")
      ->excludes(files);
  add_count(program, "-n,--rows", given.rows, "The rows of a preview or a table");
  add_shared_options(program, given);

  add_paths(add("schema", "Show the types, and the dialect or the row groups", "sales.csv"), "FILE",
            kFiles)
      ->required();
  add_paths(add("stats", "Summarise each column, in one pass", "'sales/*.parquet'"), "FILE", kFiles)
      ->required();

  CLI::App& freq =
      add("freq", "Show each column's commonest values", "sales.csv --columns shop -n 3");
  add_paths(freq, "FILE", kFiles)->required();
  add_count(freq, "-n,--rows", given.rows, "The values for each column; by default 10");

  CLI::App& sample = add("sample", "Show random rows, in their order", "sales.csv -n 100 --seed 1");
  add_paths(sample, "FILE", kFiles)->required();
  sample.add_option("--fraction", given.fraction, "A share of the rows, from 0 to 1")
      ->excludes(add_count(sample, "-n,--rows", given.rows, "By default 10"));
  sample.add_option("--seed", given.seed, "Gives the same rows each time");

  CLI::App& convert = add("convert", "Write files in another format", "sales.csv sales.parquet");
  Conversion& conversion = given.conversion;
  add_paths(convert, "PATH", "IN... OUT. OUT's extension tells its format; - is standard output")
      ->required();
  add_choice(convert, "--to", conversion.format,
             {"parquet", "csv", "json", "ndjson", "ipc", "ipc_stream"}, "OUT's format");
  convert.add_option("--compression", conversion.compression, "Such as zstd, gzip or uncompressed")
      ->type_name("NAME");
  add_count(convert, "--compression-level", conversion.compression_level, "The codec's level");
  add_list(convert, "--partition-by", conversion.partition_by, "A,B",
           "Write a folder, with one within it for each value")
      ->delimiter(',');
  add_count(convert, "--max-rows-per-file", conversion.max_rows_per_file,
            "Write a folder of files");
  add_choice(convert, "--mode", conversion.mode,
             {"append", "overwrite", "overwrite_partitions", "error"}, "For a folder that exists");

  CLI::App& diff =
      add("diff", "Show added, removed and changed rows and columns", "old.csv new.csv --on id");
  add_paths(diff, "FILE", "A and B: each a file, a folder, a glob or a URL")->required();
  add_list(diff, "--on", given.keys, "A,B", "The keys that match rows; without any, whole rows")
      ->delimiter(',');
  add_count(diff, "-n,--rows", given.rows, "The rows of a table");
}

void run_sql(const Arguments& given) {
  if (!given.job.columns.empty())
    throw ArgumentError("--columns is for files; in SQL, select them");
  Session session(given.job.reading, given.job.output);
  const bool is_typed = isatty(STDIN_FILENO) != 0;
  if (given.statements.empty()) return is_typed ? run_prompt(session) : session.run(std::cin);
  if (!is_typed) session.offer_standard_input();
  for (const std::string& text : given.statements) {
    std::istringstream script(text);
    session.run(script);
  }
}

int run(const std::string& command, Arguments& given) {
  Job& job = given.job;
  if (!given.memory_limit.empty()) Config::set_memory_limit(given.memory_limit);
  if (given.threads) Config::set_max_threads(*given.threads);
  if (job.output.format.empty()) job.output.format = is_output_a_terminal() ? "table" : "csv";
  job.output.table_rows = given.rows.value_or(job.output.table_rows);
  for (const std::string& option : given.options) job.reading.set(option);

  constexpr size_t kUsualCount = 10;
  if (command == "diff") {
    if (job.paths.size() != 2) throw ArgumentError("diff takes two paths; quote a glob");
    return print_differences(job, given.keys) ? kFoundDifferences : 0;
  }
  if (command == "convert") {
    if (job.paths.size() < 2) throw ArgumentError("convert takes an input and an output");
    given.conversion.target = job.paths.back();
    job.paths.pop_back();
    convert(job, given.conversion);
  }
  if (command == "schema") print_schema(job);
  if (command == "stats") print_statistics(job);
  if (command == "freq") print_frequencies(job, given.rows.value_or(kUsualCount));
  if (command == "sample")
    print_sample(job, given.rows.value_or(kUsualCount), given.fraction, given.seed);
  if (command.empty()) job.paths.empty() ? run_sql(given) : preview(job, given.rows);
  return 0;
}

int run_program(int count, char** words) {
  CLI::App program("Look at, query, convert and compare tables in files.", "frazil");
  Arguments given;
  describe_commands(program, given);
  try {
    program.parse(count, words);
    catch_signals();
    const std::vector<CLI::App*> chosen = program.get_subcommands();
    if (!chosen.empty() && !given.statements.empty())
      throw ArgumentError("-c cannot go with " + chosen[0]->get_name());
    return run(chosen.empty() ? "" : chosen[0]->get_name(), given);
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    write_message(std::string(error.what()) + "; see `frazil --help`");
  } catch (const std::exception& error) {
    if (is_closed_output(error)) return 0;
    // The calling shell learns of the signal only if the process ends by it.
    if (const int signal = take_signal(); signal != 0) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    }
    write_current_error();
  }
  return kFailed;
}

}  // namespace
}  // namespace frazil::shell

int main(int count, char** words) { return frazil::shell::run_program(count, words); }
