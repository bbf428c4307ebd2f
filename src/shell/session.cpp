#include "shell/session.h"

#include <charconv>
#include <chrono>
#include <cstring>
#include <fstream>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/fs/paths.h"
#include "shell/console.h"

namespace frazil::shell {
namespace {

using sql_frontend::quote_name;

constexpr size_t kMostOpenScripts = 16;

struct DotCommand {
  std::string_view name;
  std::string_view argument;
  std::string_view purpose;
};

constexpr std::array kDotCommands{
    DotCommand{".tables", "", "List the tables and views"},
    DotCommand{".schema", "TABLE", "Show a table's columns"},
    DotCommand{".format", "NAME", "table, csv, json, ndjson or markdown"},
    DotCommand{".rows", "COUNT", "Show up to this many rows of a table"},
    DotCommand{".timer", "on|off", "Show how long each statement takes"},
    DotCommand{".read", "FILE", "Run a script"},
    DotCommand{".help", "", "Show this"},
    DotCommand{".quit", "", "Leave, as Ctrl-D does"},
};

std::string help_text() {
  std::string text =
      "End a statement with a semicolon. A file is a table:\n"
      "  FROM 'sales.csv' LIMIT 5;\n"
      "Tab completes a word, and Ctrl-C stops a query.\n\n";
  for (const auto& [name, argument, purpose] : kDotCommands)
    text += fmt::format("{:15}{}\n", fmt::format("{} {}", name, argument), purpose);
  return text;
}

std::string trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(" \t\r\n;") + 1));
}

}  // namespace

void Session::add_line(const std::string& line) {
  if (unfinished_.empty() && trimmed(line).starts_with('.')) return run_dot_command(trimmed(line));
  const bool is_first = unfinished_.empty();
  unfinished_ += line + "\n";
  if (is_first || line.find(';') != std::string::npos) run_statements(/*is_whole=*/false);
}

void Session::run(std::istream& script) {
  for (std::string line; !has_ended_ && std::getline(script, line);) {
    check_signals();
    add_line(line);
  }
  check_signals();
  run_statements(/*is_whole=*/true);
}

void Session::run_statements(bool is_whole) {
  const std::vector<std::string> statements = take_statements(unfinished_, is_whole);
  std::string rest = std::exchange(unfinished_, {});
  for (const std::string& statement : statements) run_statement(statement);
  unfinished_ = std::move(rest);
}

void Session::run_statement(const std::string& statement) {
  const auto start = std::chrono::steady_clock::now();
  const StatementFacts facts = inspect_statement(statement);
  // Telling its format waits for the pipe, so only a statement that reads it does that.
  if (offers_input_ && std::ranges::count(facts.tables, "stdin", ascii_lower) > 0) {
    offers_input_ = false;
    if (std::ranges::count(tables(), "stdin", ascii_lower) == 0)
      context_.register_table("stdin", reading_.scan({"-"}));
  }
  const LazyFrame rows = context_.execute(statement, {}, stoppable());
  if (facts.is_query) print_rows(rows, output_);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  if (shows_times_) fmt::print(stderr, "{:.3f} s\n", seconds.count());
}

void Session::run_file(const std::string& path) {
  if (open_scripts_ == kMostOpenScripts)
    fail<ArgumentError>("scripts may read each other at most {} deep", kMostOpenScripts);
  std::ifstream script(resolve_path(path));
  if (!script || std::filesystem::is_directory(resolve_path(path)))
    throw IoError(
        fmt::format("cannot open '{}': {}", path, std::strerror(script ? EISDIR : errno)));
  ++open_scripts_;
  const std::shared_ptr<void> closing(nullptr, [this](void*) { --open_scripts_; });
  run(script);
}

void Session::run_dot_command(const std::string& line) {
  const std::string name = line.substr(0, line.find_first_of(" \t"));
  const std::string argument = trimmed(std::string_view(line).substr(name.size()));
  const auto* command =
      std::ranges::find(kDotCommands, name == ".exit" ? ".quit" : name, &DotCommand::name);
  if (command == kDotCommands.end())
    fail<ArgumentError>("there is no command {}; .help lists them", name);
  const auto require = [&](bool is_valid) {
    if (!is_valid)
      fail<ArgumentError>("write {} {}: {}", name, command->argument, command->purpose);
  };
  require(argument.empty() == command->argument.empty());
  if (name == ".tables") {
    run_statement("SHOW TABLES");
  } else if (name == ".schema") {
    const bool is_quoted = argument.starts_with('\'') || argument.starts_with('"');
    run_statement("DESCRIBE " + (is_quoted ? argument : quote_name(argument)));
  } else if (name == ".format") {
    require(std::ranges::count(kOutputFormats, argument) > 0);
    output_.format = argument;
  } else if (name == ".rows") {
    size_t rows = 0;
    const char* const end = argument.data() + argument.size();
    require(std::from_chars(argument.data(), end, rows).ptr == end && rows > 0);
    output_.table_rows = rows;
  } else if (name == ".timer") {
    require(argument == "on" || argument == "off");
    shows_times_ = argument == "on";
  } else if (name == ".read") {
    const bool is_quoted =
        argument.size() > 1 && argument.front() == '\'' && argument.back() == '\'';
    run_file(is_quoted ? argument.substr(1, argument.size() - 2) : argument);
  } else if (name == ".help") {
    write_output(help_text());
  } else {
    has_ended_ = true;
  }
}

std::vector<std::string> Session::dot_commands() {
  std::vector<std::string> names;
  for (const DotCommand& command : kDotCommands) names.emplace_back(command.name);
  return names;
}

Schema Session::schema_of(const std::string& table) {
  return context_.execute("FROM " + quote_name(table)).collect_schema();
}

}  // namespace frazil::shell
