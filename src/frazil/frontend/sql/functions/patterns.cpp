// LIKE and its kin, and regular expressions.
#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/like_pattern.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"

namespace frazil::sql_frontend {
namespace {

std::string_view checked_escape(std::string_view escape) {
  if (count_code_points(escape) > 1)
    fail<SQLSyntaxError>("an escape must be one character or none, not '{}'", escape);
  return escape;
}

// The regular expression for each row's pattern and escape.
Binding bind_pattern_to_regex(const Call& call) {
  const auto kernel = [syntax = call.options.get<std::string>("syntax")](Columns columns) {
    const TextRows patterns(columns[0]);
    const TextRows escapes(columns[1]);
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      const std::string_view escape = checked_escape(escapes[row]);
      out = syntax == "similar to" ? similar_to_regex(patterns[row], escape)
            : syntax == "glob"     ? glob_to_regex(patterns[row])
                                   : like_to_regex(patterns[row], escape, syntax == "ilike");
      return true;
    });
  };
  return {String, kernel, text_casts(call, {String}), /*fallible=*/true};
}

const FunctionFamily kKernels([](Registry& registry) {
  registry.add("sql_pattern_to_regex", 2, bind_pattern_to_regex,
               {.options = {one_of("syntax", {"like", "ilike", "similar to", "glob"})},
                .properties = kPropagatesNulls | kInternal});
});

bool is_known_text(const SqlCall& call, size_t index) {
  return index >= call.size() || (call.constant(index) && !call.constant(index)->is_null());
}

// LIKE has no escape character unless it names one, as in the standard.
ExprPtr match_pattern(const SqlCall& call, std::string_view syntax) {
  const ExprPtr text = call.as(0, String);
  if (syntax == "like" && is_known_text(call, 1) && is_known_text(call, 2)) {
    const std::string escape = call.size() > 2 ? call.constant_text(2) : "";
    if (const auto plain = plain_pattern(call.constant_text(1), checked_escape(escape))) {
      if (plain->is_open_before && plain->is_open_after)
        return op("str.contains", {text, plain->text}, {{"literal", true}});
      return op(plain->is_open_before  ? "str.ends_with"
                : plain->is_open_after ? "str.starts_with"
                                       : "eq",
                {text, plain->text});
    }
  }
  const ExprPtr escape = call.size() > 2 ? call[2] : literal(syntax == "similar to" ? "\\" : "");
  return op("str.contains", {text, op("sql_pattern_to_regex", {call[1], escape},
                                      {{"syntax", std::string(syntax)}})});
}

Expansion matching(const char* syntax) {
  return taking({kAnything, kText},
                [syntax](const SqlCall& call) { return match_pattern(call, syntax); });
}

// The pattern, which is argument 1, under the flags at `index` if there are any.
ExprPtr flagged_pattern(const SqlCall& call, size_t index) {
  std::string prefix;
  bool is_literal = false;
  for (const char flag : index < call.size() ? call.constant_text(index) : "") {
    switch (flag) {
      case 'i':
      case 'm':
      case 's':
      case 'x': prefix += fmt::format("(?{})", flag); break;
      case 'c': prefix += "(?-i)"; break;
      case 'n':
      case 'p': prefix += "(?-s)"; break;
      case 'l': is_literal = true; break;
      case 'g':
        if (call.name() == "regexp_replace") break;
        [[fallthrough]];
      default:
        fail<SQLSyntaxError>("{} does not take the flags '{}'", call.name(),
                             call.constant_text(index));
    }
  }
  const ExprPtr pattern = is_literal ? op("str.escape_regex", {call[1]}) : call[1];
  return prefix.empty() ? pattern : op("concat_str", {prefix, pattern});
}

// `expand` gets the pattern under its flags, which are the argument at `index`.
Expansion with_flags(std::vector<Takes> parameters, size_t index, DataType type,
                     std::function<ExprPtr(const SqlCall&, const ExprPtr&)> expand) {
  return taking(std::move(parameters), [index, type = std::move(type),
                                        expand = std::move(expand)](const SqlCall& call) {
    const ExprPtr general = index < call.size() ? unless_known(call, index, type) : nullptr;
    return general ? general : expand(call, flagged_pattern(call, index));
  });
}

ExprPtr search_regex(const SqlCall& call, const ExprPtr& pattern) {
  return op("str.contains", {call[0], pattern});
}

ExprPtr match_whole(const SqlCall& call, const ExprPtr& pattern) {
  return op("str.contains", {call[0], op("concat_str", {"\\A(?:", pattern, ")\\z"})});
}

// SQL writes a group as \1, and the engine as ${1}.
ExprPtr replace_regex(const SqlCall& call, const ExprPtr& pattern) {
  std::vector<std::string> from{"$", "\\\\", "\\&"};
  std::vector<std::string> to{"$$", "\\", "${0}"};
  for (int group = 0; group <= 9; ++group) {
    from.push_back(fmt::format("\\{}", group));
    to.push_back(fmt::format("${{{}}}", group));
  }
  const ExprPtr replacement = op(
      "str.replace_many", {call[2], list_of_texts(from), list_of_texts(to)}, {{"leftmost", true}});
  const bool is_global = call.size() == 4 && call.constant_text(3).find('g') != std::string::npos;
  return null_with_arguments(
      call, op(is_global ? "str.replace_all" : "str.replace", {call[0], pattern, replacement}), 2);
}

ExprPtr extract_group(const SqlCall& call, const ExprPtr& text, const ExprPtr& pattern,
                      int64_t group) {
  if (group < 0) fail<SQLSyntaxError>("the group of {} cannot be negative", call.name());
  return op("str.extract", {text, pattern}, {{"group_index", group}});
}

// With a list of names, a struct of the first groups.
ExprPtr extract_regex(const SqlCall& call, const ExprPtr& pattern) {
  const auto group = [&](int64_t number) {
    return op("fill_null", {extract_group(call, call[0], pattern, number), ""});
  };
  if (call.size() == 2) return null_with_arguments(call, group(0));
  if (call.type(2) != List(String) || !is_known_text(call, 2)) {
    if (ExprPtr general = unless_known(call, 2, String)) return general;
    return null_with_arguments(call, group(call.constant_integer(2)));
  }
  const Column given = call.constant(2)->column().elements_at(0);
  std::vector<std::string> names;
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < given.size(); ++i) {
    names.push_back(Scalar::at(given, i).as_string());
    fields.push_back(group(std::ssize(names)));
  }
  if (names.empty()) call.refuse();
  return null_with_arguments(call, make_expr("struct", fields, {{"names", names}}));
}

ExprPtr extract_all(const SqlCall& call, const ExprPtr& pattern) {
  if (call.size() == 2) return op("str.extract_all", {call[0], pattern});
  if (ExprPtr general = unless_known(call, 2, List(String))) return general;
  return op("str.extract_all_of_group", {call[0], pattern},
            {{"group_index", call.constant_integer(2)}});
}

ExprPtr find_substring(const SqlCall& call, const ExprPtr& pattern) {
  if (ExprPtr general = call.size() == 6 ? unless_known(call, 5, String) : nullptr) return general;
  const int64_t group = call.size() == 6 ? call.constant_integer(5) : 0;
  const ExprPtr text = call.size() > 2 ? sql_call("substr", {call[0], call[2]}) : call[0];
  if (call.size() < 4) return extract_group(call, text, pattern, group);
  return formula("regexp_extract_all(a, b, c)[d]", {text, pattern, group, call[3]});
}

const SqlFamily kFamily(
    "Patterns",
    {
        {"like,~~,like_escape", {2, 3}, "", "", matching("like")},
        {"ilike,~~*,ilike_escape", {2, 3}, "", "", matching("ilike")},
        {"not_like_escape", 3, "", "", macro({kText}, "a NOT LIKE b ESCAPE c")},
        {"not_ilike_escape", 3, "", "", macro({kText}, "a NOT ILIKE b ESCAPE c")},
        {"similar to", {2, 3}, "", "", matching("similar to")},
        {"glob", 2, "", "", matching("glob")},
        {"~,regexp,rlike", 2, "", "", taking({kText}, calling("str.contains"))},
        {"~*", 2, "", "", macro({kText}, "regexp_like(a, b, 'i')")},
        {"regexp_like,regexp_matches",
         {2, 3},
         "text, pattern[, flags]",
         "Whether the pattern is found, as by `~`. The flags are `i`, `c`, `s`, `m`, `x` and `l` "
         "(literal).",
         with_flags({kText}, 2, Boolean, search_regex)},
        {"regexp_full_match",
         {2, 3},
         "text, pattern[, flags]",
         "Whether it matches the whole text.",
         with_flags({kText}, 2, Boolean, match_whole)},
        {"regexp_replace",
         {3, 4},
         "text, pattern, new[, flags]",
         "With the first match replaced, or all with the flag `g`. `\\1` stands for a group.",
         with_flags({kText}, 3, String, replace_regex)},
        {"regexp_extract",
         {2, 4},
         "text, pattern[, group[, flags]]",
         "The first match or a group of it, or `''`. With a list of names, a struct of its groups.",
         with_flags({kText, kText, kAnything, kText}, 3, String, extract_regex)},
        {"regexp_extract_all",
         {2, 4},
         "text, pattern[, group[, flags]]",
         "A list of all matches.",
         with_flags({kText, kText, kInteger, kText}, 3, List(String), extract_all)},
        {"regexp_substr",
         {2, 6},
         "text, pattern[, start[, n[, flags[, group]]]]",
         "The first or `n`th match, or null.",
         with_flags({kText, kText, kInteger, kInteger, kText, kInteger}, 4, String,
                    find_substring)},
        {"regexp_count", 2, "text, pattern", "The number of matches.",
         taking({kText},
                [](const SqlCall& call) {
                  return cast(make_expr("str.count_matches", call.arguments()), Int64);
                })},
        {"regexp_split_to_array,string_split_regex,str_split_regex",
         {2, 3},
         "text, pattern[, flags]",
         "A list of the parts between matches.",
         with_flags({kText}, 2, List(String),
                    [](const SqlCall& call, const ExprPtr& pattern) {
                      return op("str.split", {call[0], pattern}, {{"literal", false}});
                    })},
        {"regexp_escape", 1, "text", "A pattern that matches just this text.",
         taking({kText}, calling("str.escape_regex"))},
    });

}  // namespace
}  // namespace frazil::sql_frontend
