#include "shell/prompt.h"

#include <histedit.h>
#include <langinfo.h>
#include <poll.h>
#include <unistd.h>

#include <clocale>
#include <csignal>

#include "frazil/base/error.h"
#include "frazil/display/terminal_text.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/text/utf8.h"
#include "shell/completion.h"
#include "shell/console.h"

namespace frazil::shell {
namespace {

constexpr int kHistoryEntries = 2000;
constexpr size_t kMostListed = 100;

// Empty if there is no home.
std::filesystem::path history_path() {
  const char* const state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "frazil/history";
  const char* const home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".local/state/frazil/history" : "";
}

// Keys go in `storage_options`, and in the user or the query of a URL.
bool may_hold_secret(const std::string& entry) {
  for (size_t at = 0; (at = entry.find("://", at)) != std::string::npos; ++at) {
    if (entry.find_first_of("?#@", at) < entry.find('\'', at)) return true;
  }
  return ascii_lower(entry).find("storage_options") != std::string::npos;
}

class PastEntries {
 public:
  PastEntries() : all_(loaded()) {}

  History* get() const { return all_.get(); }

  // The file is read again first, since another shell may have added to it.
  void add(const std::string& entry) {
    HistEvent event;
    history(all_.get(), &event, H_ENTER, entry.c_str());
    if (path_.empty() || may_hold_secret(entry)) return;
    const Handle saved = loaded();
    history(saved.get(), &event, H_ENTER, entry.c_str());
    std::error_code ignored;
    std::filesystem::create_directories(path_.parent_path(), ignored);
    history(saved.get(), &event, H_SAVE, path_.c_str());  // Only its owner may read it.
  }

 private:
  using Handle = std::unique_ptr<History, decltype(&history_end)>;

  Handle loaded() const {
    Handle entries(history_init(), history_end);
    HistEvent event;
    history(entries.get(), &event, H_SETSIZE, kHistoryEntries);
    history(entries.get(), &event, H_SETUNIQUE, 1);
    history(entries.get(), &event, H_LOAD, path_.c_str());
    return entries;
  }

  std::filesystem::path path_ = history_path();
  Handle all_;
};

std::string common_start(const std::vector<std::string>& sorted) {
  const std::string& first = sorted.front();
  size_t size = std::ranges::mismatch(first, sorted.back()).in1 - first.begin();
  while (size > 0 && !starts_code_point(first[size])) --size;
  return first.substr(0, size);
}

void list_candidates(std::span<const std::string> all) {
  const std::span<const std::string> shown = all.first(std::min(all.size(), kMostListed));
  size_t width = 0;
  for (const std::string& word : shown) width = std::max(width, display_width(word) + 2);
  const size_t in_line = std::max<size_t>(screen_size().columns / width, 1);
  std::string text;
  for (size_t i = 0; i < shown.size(); ++i) {
    text += i % in_line == 0 ? "\n" : std::string(width - display_width(shown[i - 1]), ' ');
    text += shown[i];
  }
  if (all.size() > shown.size())
    text += "\nand " + std::to_string(all.size() - shown.size()) + " more";
  std::fputs((text + "\n").c_str(), stderr);
}

class LineEditor {
 public:
  LineEditor(Session& session, History* entries)
      : session_(session),
        // The prompt is no part of the results, if those go to a file.
        editor_(el_init("frazil", stdin, is_output_a_terminal() ? stdout : stderr, stderr),
                el_end) {
    EditLine* const editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, entries);
    el_set(
        editor, EL_PROMPT, +[](EditLine* own) {
          return of(own).session_.unfinished().empty() ? "frazil> " : "   ...> ";
        });
    el_set(
        editor, EL_ADDFN, "complete", "Complete the word",
        +[](EditLine* own, int /*key*/) -> unsigned char { return of(own).complete_word(); });
    for (const auto& [key, action] :
         {std::pair("^I", "complete"), std::pair("^R", "em-inc-search-prev"),
          std::pair("^W", "ed-delete-prev-word"), std::pair("\\e[3~", "ed-delete-next-char")}) {
      el_set(editor, EL_BIND, key, action, nullptr);
    }
    el_source(editor, nullptr);
  }

  // None at the end of input, or after a signal.
  std::optional<std::string> read_line() {
    int count = 0;
    const char* const typed = el_gets(editor_.get(), &count);
    if (typed == nullptr) return std::nullopt;
    std::string line = typed;
    if (line.ends_with('\n')) line.pop_back();
    return line;
  }

 private:
  static LineEditor& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
  }

  unsigned char complete_word() noexcept try {
    EditLine* const editor = editor_.get();
    const LineInfo* const line = el_line(editor);
    const std::string& earlier = session_.unfinished();
    const std::string text = earlier + std::string(line->buffer, line->lastchar);
    const size_t cursor = earlier.size() + (line->cursor - line->buffer);
    // A tab that starts a line is an indent. So is one in pasted text, after which more has come.
    pollfd keyboard{STDIN_FILENO, POLLIN, 0};
    const bool follows_space = cursor == earlier.size() || text[cursor - 1] == ' ';
    if (text.find_first_not_of(" \t", earlier.size()) >= cursor ||
        (follows_space && poll(&keyboard, 1, 0) > 0)) {
      el_insertstr(editor, "  ");
      return CC_REFRESH;
    }
    const auto [start, candidates] = complete(session_, text, cursor);
    if (candidates.empty() || start < earlier.size()) return CC_ERROR;
    const std::string shared = common_start(candidates);
    const std::string_view typed = std::string_view(text).substr(start, cursor - start);
    if (candidates.size() > 1 && shared.size() <= typed.size()) {
      list_candidates(candidates);
      return CC_REDISPLAY;
    }
    el_deletestr(editor, static_cast<int>(count_code_points(typed)));
    el_insertstr(editor, shared.c_str());
    return CC_REFRESH;
  } catch (const std::exception&) {
    return CC_ERROR;
  }

  Session& session_;
  std::unique_ptr<EditLine, decltype(&el_end)> editor_;
};

// libedit drops what its locale cannot spell, and frazil's text is UTF-8.
void use_utf8_locale() {
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
}

}  // namespace

void run_prompt(Session& session) {
  use_utf8_locale();
  // A bundled curses would look for terminals' descriptions only where it was built.
  setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", 0);
  PastEntries past;
  LineEditor editor(session, past.get());
  std::fputs("frazil " FRAZIL_VERSION ". Type .help for help.\n", stderr);
  session.show_times();
  for (std::string entry; !session.has_ended();) {
    const std::optional<std::string> line = editor.read_line();
    try {
      if (line) {
        entry += (entry.empty() ? "" : "\n") + *line;
        session.add_line(*line);
      }
    } catch (const CancelledError&) {
      std::fputs("\nThe query was stopped.", stderr);
    } catch (const std::exception& error) {
      if (is_closed_output(error)) throw;
      write_current_error();
    }
    const int signal = take_signal();
    if (signal != 0 || !line) {
      std::fputs("\n", stderr);
      if (signal != SIGINT) return;
      session.drop_unfinished();
    }
    if (!session.unfinished().empty()) continue;
    if (entry.find_first_not_of(" \t\n") != std::string::npos) past.add(entry);
    entry.clear();
  }
}

}  // namespace frazil::shell
