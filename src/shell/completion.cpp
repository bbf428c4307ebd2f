#include "shell/completion.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "frazil/base/error.h"
#include "frazil/display/terminal_text.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/fs/paths.h"

namespace frazil::shell {
namespace {

constexpr std::string_view kKeywords =
    "ALL ANALYZE AND ANTI ANY AS ASC ASOF BETWEEN BY CASE CAST COLUMNS COPY CREATE CROSS CUBE "
    "DELETE DESC DESCRIBE DISTINCT DROP ELSE END EXCEPT EXCLUDE EXISTS EXPLAIN FALSE FILTER FIRST "
    "FROM FULL GROUP GROUPING HAVING ILIKE IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LAST "
    "LATERAL LEFT LIKE LIMIT NATURAL NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PARTITION PIVOT "
    "QUALIFY RECURSIVE RENAME REPLACE RIGHT ROLLUP SAMPLE SELECT SEMI SET SHOW SUMMARIZE TABLE "
    "TABLES THEN TO TRUE TRUNCATE UNION UNNEST UNPIVOT UPDATE USING VALUES VIEW WHEN WHERE WINDOW "
    "WITH";
constexpr std::string_view kReaders = "read_csv read_ipc read_json read_ndjson read_parquet";

std::vector<std::string> words_of(std::string_view list, char separator) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(list, separator))
    words.emplace_back(word.begin(), word.end());
  return words;
}

bool is_in_word(char letter) {
  return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_' ||
         static_cast<uint8_t>(letter) >= 0x80;
}

struct Quotes {
  std::vector<std::string> texts;  // What is between single quotes.
  std::optional<size_t> open;      // The quote that the cursor is within.
};

Quotes quotes_in(const std::string& text, size_t cursor) {
  Quotes quotes;
  for (size_t at = 0; (at = text.find_first_of("'\"", at)) != std::string::npos;) {
    const size_t end = std::min(text.find(text[at], at + 1), text.size());
    if (at < cursor && cursor <= end) quotes.open = at;
    if (text[at] == '\'' && end < text.size())
      quotes.texts.push_back(text.substr(at + 1, end - at - 1));
    at = end + 1;
  }
  return quotes;
}

// Within quotes, a file's name closes them.
std::set<std::string> paths_from(const std::string& start, bool is_quoted) {
  const std::string folder = start.substr(0, start.rfind('/') + 1);
  const std::string_view wanted = std::string_view(start).substr(folder.size());
  std::set<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator
           entry(folder.empty() ? "." : resolve_path(folder), error),
       end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(wanted) || (name.starts_with('.') && wanted.empty())) continue;
    std::string path = folder;
    for (const char letter : name) path.append(is_quoted && letter == '\'' ? 2 : 1, letter);
    std::error_code unknown;
    paths.insert(path + (entry->is_directory(unknown) ? "/" : is_quoted ? "'" : ""));
  }
  return paths;
}

// Tables, their columns, and those of the local files that the statement names.
std::vector<std::string> names_in_reach(Session& session, const Quotes& quotes) {
  std::vector<std::string> names = session.tables();
  const auto add_columns = [&](const std::function<Schema()>& find) {
    try {
      for (const Field& field : find()) names.push_back(field.name);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the statement will report it
    }
  };
  for (const std::string& table : session.tables())
    add_columns([&] { return session.schema_of(table); });
  for (const std::string& path : quotes.texts) {
    std::error_code unknown;
    if (path.empty() || !is_local_path(path) || std::filesystem::is_other(path, unknown)) continue;
    add_columns([&] { return scan(path).collect_schema(); });
  }
  return names;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = words_of(kReaders, ' ');
  for (const auto& aliases : sql_function_list()["names"].to_vector<std::string>()) {
    for (std::string& name : words_of(aliases.value_or(""), ',')) names.push_back(std::move(name));
  }
  return names;
}

std::set<std::string> words_from(Session& session, const Quotes& quotes, const std::string& start) {
  const std::string wanted = ascii_lower(start);
  const std::vector<std::string> keywords = words_of(kKeywords, ' ');
  std::set<std::string> words;
  for (const std::string& name : names_in_reach(session, quotes)) {
    if (!ascii_lower(name).starts_with(wanted)) continue;
    const bool is_plain = !quotes.open && !name.empty() && std::ranges::all_of(name, is_in_word) &&
                          std::isdigit(static_cast<uint8_t>(name[0])) == 0 &&
                          std::ranges::count(keywords, ascii_lower(name), ascii_lower) == 0;
    words.insert(is_plain ? name : sql_frontend::quote_name(name));
  }
  if (quotes.open || start.empty()) return words;
  for (const std::string& keyword : keywords) {
    const std::string lower = ascii_lower(keyword);
    if (lower.starts_with(wanted)) words.insert(start == wanted ? lower : keyword);
  }
  // There are hundreds of functions, which would hide the user's own names.
  if (!words.empty()) return words;
  for (const std::string& name : function_names()) {
    if (name.starts_with(wanted)) words.insert(name + "(");
  }
  return words;
}

}  // namespace

Completion complete(Session& session, const std::string& text, size_t cursor) {
  const Quotes quotes = quotes_in(text, cursor);
  size_t start = cursor;
  std::set<std::string> found;
  if (quotes.open && text[*quotes.open] == '\'') {
    start = *quotes.open + 1;
    found = paths_from(text.substr(start, cursor - start), /*is_quoted=*/true);
  } else if (quotes.open) {
    start = *quotes.open;
    found = words_from(session, quotes, text.substr(start + 1, cursor - start - 1));
  } else if (constexpr std::string_view kRead = ".read ";
             text.starts_with(kRead) && cursor >= kRead.size()) {
    start = kRead.size();
    found = paths_from(text.substr(start, cursor - start), /*is_quoted=*/false);
  } else if (text.starts_with('.') && text.find(' ') >= cursor) {
    start = 0;
    for (const std::string& name : Session::dot_commands()) {
      if (name.starts_with(text.substr(0, cursor))) found.insert(name);
    }
  } else {
    while (start > 0 && is_in_word(text[start - 1])) --start;
    found = words_from(session, quotes, text.substr(start, cursor - start));
  }
  std::erase_if(found, [](const std::string& word) { return escape_controls(word) != word; });
  return {start, {found.begin(), found.end()}};
}

}  // namespace frazil::shell
