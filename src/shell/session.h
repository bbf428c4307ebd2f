// Runs SQL and dot commands against one set of tables, and prints their results.
#pragma once

#include <iosfwd>

#include "frazil/api/sql.h"
#include "shell/reading.h"
#include "shell/results.h"

namespace frazil::shell {

class Session {
 public:
  Session(Reading reading, Output output)
      : reading_(std::move(reading)), output_(std::move(output)) {}

  // The table `stdin` then reads standard input.
  void offer_standard_input() { offers_input_ = true; }
  void show_times() { shows_times_ = true; }

  // Runs the statements that this line completes. If one throws, the rest are dropped.
  void add_line(const std::string& line);
  // Runs all of a script, whose last statement needs no semicolon.
  void run(std::istream& script);

  const std::string& unfinished() const { return unfinished_; }
  void drop_unfinished() { unfinished_.clear(); }
  bool has_ended() const { return has_ended_; }

  static std::vector<std::string> dot_commands();
  std::vector<std::string> tables() const { return context_.tables(); }
  Schema schema_of(const std::string& table);

 private:
  void run_statements(bool is_whole);
  void run_statement(const std::string& statement);
  void run_dot_command(const std::string& line);
  void run_file(const std::string& path);

  Reading reading_;
  Output output_;
  SQLContext context_;
  std::string unfinished_;
  size_t open_scripts_ = 0;
  bool offers_input_ = false;
  bool shows_times_ = false;
  bool has_ended_ = false;
};

}  // namespace frazil::shell
