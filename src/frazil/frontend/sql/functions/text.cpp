// Functions of text.
#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/lexer.h"
#include "frazil/function/nested/lists.h"
#include "frazil/text/utf8.h"

namespace frazil::sql_frontend {
namespace {

Expansion of_texts(const char* function) { return taking({kText}, calling(function)); }

Expansion counting(const char* function) {
  return taking({kText}, [function](const SqlCall& call) {
    return cast(make_expr(function, call.arguments()), Int64);
  });
}

bool has_list(const SqlCall& call) {
  for (size_t i = 0; i < call.size(); ++i) {
    if (is_list_like(call.type(i))) return true;
  }
  return false;
}

std::vector<ExprPtr> as_texts(const SqlCall& call, size_t first = 0) {
  std::vector<ExprPtr> texts;
  for (size_t i = first; i < call.size(); ++i) texts.push_back(call.as(i, String));
  return texts;
}

ExprPtr expand_concatenation(const SqlCall& call) {
  if (has_list(call)) {
    const auto is_whole = [&](size_t i) {
      return is_list_like(call.type(i)) || call.type(i).is_null();
    };
    if (!is_whole(0)) return sql_call("list_prepend", call.arguments());
    if (!is_whole(1)) return sql_call("list_append", call.arguments());
    return null_with_arguments(call, sql_call("list_concat", call.arguments()));
  }
  if (call.type(0) == Binary && call.type(1) == Binary) return make_expr("add", call.arguments());
  return make_expr("concat_str", as_texts(call));
}

ExprPtr expand_concat(const SqlCall& call) {
  if (has_list(call)) return sql_call("list_concat", call.arguments());
  return make_expr("concat_str", as_texts(call), {{"ignore_nulls", true}});
}

ExprPtr expand_concat_ws(const SqlCall& call) {
  const std::vector<ExprPtr> texts = as_texts(call, 1);
  const bool is_known = call.constant(0) && !call.constant(0)->is_null();
  return named(is_known ? make_expr("concat_str", texts,
                                    {{"separator", call.constant_text(0)}, {"ignore_nulls", true}})
                        : op("list.join", {make_expr("list", texts), call[0]}),
               call.argument_name(1));
}

ExprPtr expand_length(const SqlCall& call) {
  if (has_list(call) || call.type().id() == TypeId::Map)
    return sql_call("cardinality", call.arguments());
  if (call.type() == Binary) return sql_call("octet_length", call.arguments());
  return counting("str.len_chars")(call);
}

// Positions before the first count toward the length, as in PostgreSQL.
ExprPtr expand_substring(const SqlCall& call) {
  const ExprPtr first = op("sub", {op("clip", {call[1], 1, Scalar()}), 1});
  if (call.size() == 2) return op("str.slice", {call[0], first, Scalar()});
  if (call.constant(2) && !call.constant(2)->is_null() && call.constant_integer(2) < 0)
    fail<SQLSyntaxError>("{} takes no negative length ({})", call.name(), call.constant_integer(2));
  const ExprPtr length = formula("greatest(b + least(a - 1, 0), 0)", {call[1], call[2]});
  return null_with_arguments(call, op("str.slice", {call[0], first, length}), 2);
}

ExprPtr expand_overlay(const SqlCall& call) {
  const ExprPtr length = call.size() == 4 ? call[3] : sql_call("length", {call[1]});
  return formula("substr(a, 1, c - 1) || b || substr(a, c + d)",
                 {call[0], call[1], call[2], length});
}

Expansion trimming(const char* function) {
  return taking({kText}, [function](const SqlCall& call) {
    if (call.size() == 1) return op(function, {call[0], Scalar()});
    return null_with_arguments(call, op(function, {call[0], call[1]}), 1);
  });
}

// A text that is too long is cut.
ExprPtr expand_padding(const SqlCall& call) {
  const bool is_left = call.name() == "lpad";
  const ExprPtr length = op("clip", {call[1], 0, Scalar()});
  const ExprPtr text = op("str.head", {call[0], length});
  const std::optional<Scalar> fill = call.size() == 2 ? Scalar(" ") : call.constant(2);
  if (fill && !fill->is_null() && count_code_points(fill->as_string()) == 1) {
    return op(is_left ? "str.pad_start" : "str.pad_end", {text, length},
              {{"fill_char", fill->as_string()}});
  }
  const ExprPtr padding =
      formula("left(repeat(c, b - length(a)), b - length(a))", {text, length, call[2]});
  return is_left ? op("concat_str", {padding, text}) : op("concat_str", {text, padding});
}

// An empty text is found nowhere.
ExprPtr expand_replace(const SqlCall& call) {
  const ExprPtr replaced = op("str.replace_all", {call[0], call[1], call[2]}, {{"literal", true}});
  const bool is_found = call.constant(1) && call.constant(1) != Scalar("");
  return null_with_arguments(
      call, is_found ? replaced : when(op("eq", {call[1], ""}), call[0], replaced), 2);
}

std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    end = skip_code_points(text, start, 1);
    characters.emplace_back(text.substr(start, end - start));
  }
  return characters;
}

ExprPtr expand_translate(const SqlCall& call) {
  for (const size_t index : {1, 2}) {
    if (ExprPtr general = unless_known(call, index, String)) return general;
  }
  const std::vector<std::string> from = characters_of(call.constant_text(1));
  std::vector<std::string> to = characters_of(call.constant_text(2));
  to.resize(from.size());
  if (from.empty()) return call[0];
  return op("str.replace_many", {call[0], list_of_texts(from), list_of_texts(to)},
            {{"leftmost", true}});
}

ExprPtr expand_normalize(const SqlCall& call) {
  const std::string given = call.size() == 2 ? call.constant_text(1) : "NFC";
  for (const char* form : {"NFC", "NFD", "NFKC", "NFKD"}) {
    if (ascii_lower(given) == ascii_lower(form))
      return op("str.normalize", {call[0]}, {{"form", form}});
  }
  fail<SQLSyntaxError>("the form of normalize is NFC, NFD, NFKC or NFKD, not '{}'", given);
}

// Without a separator, the text is the one part.
ExprPtr expand_split(const SqlCall& call) {
  const ExprPtr parts = op("str.split", {call[0], call[1]});
  if (call.constant(1) && !call.constant(1)->is_null()) return parts;
  return formula("CASE WHEN b IS NULL AND a IS NOT NULL THEN [a] ELSE c END",
                 {call[0], call[1], parts});
}

ExprPtr expand_split_part(const SqlCall& call) {
  const ExprPtr part =
      formula("coalesce(a[b], '')", {op("str.split", {call[0], call[1]}), call[2]});
  return null_with_arguments(call, part);
}

ExprPtr expand_contains(const SqlCall& call) {
  if (is_list_like(call.type())) return sql_call("list_contains", call.arguments());
  if (call.type().id() == TypeId::Map) return sql_call("map_contains", call.arguments());
  return taking({kText}, calling("str.contains", {{"literal", true}}))(call);
}

ExprPtr expand_reverse(const SqlCall& call) {
  return has_list(call) ? sql_call("list_reverse", call.arguments())
                        : of_texts("str.reverse")(call);
}

ExprPtr expand_repeat(const SqlCall& call) {
  if (has_list(call))
    return macro({kList, kInteger},
                 "if(a IS NULL, NULL, flatten(list_transform(range(b), x -> a)))")(call);
  return taking({kText, kInteger}, calling("str.repeat"))(call);
}

const SqlFamily kFamily(
    "Text",
    {
        {"||", 2, "", "", expand_concatenation},
        {"concat", Arity::variadic(1), "a, b, ...", "The values as one text, without the nulls.",
         expand_concat},
        {"concat_ws", Arity::variadic(2), "separator, a, b, ...",
         "Likewise, with a separator between them.", taking({kText, kAnything}, expand_concat_ws)},
        {"length,len,char_length,character_length", 1, "text",
         "The number of characters, or of a list's elements.", expand_length},
        {"length_grapheme", 1, "text", "The number of characters as a reader sees them.",
         of_texts("str.len_graphemes")},
        {"octet_length,strlen", 1, "text", "The number of bytes.",
         taking({kBytes},
                [](const SqlCall& call) { return cast(op("bin.size", {call[0]}), Int64); })},
        {"bit_length", 1, "text", "The number of bits.", macro({kBytes}, "octet_length(a) * 8")},
        {"upper,ucase", 1, "text", "In capitals.", of_texts("str.to_uppercase")},
        {"lower,lcase", 1, "text", "In small letters.", of_texts("str.to_lowercase")},
        {"initcap", 1, "text", "With a capital at the start of each word.",
         of_texts("str.to_titlecase")},
        {"substr,substring",
         {2, 3},
         "text, start[, length]",
         "A part, counted in characters from 1.",
         taking({kText, kInteger}, expand_substring)},
        {"left", 2, "text, n", "The first `n` characters, or all but the last `-n`.",
         taking({kText, kInteger}, calling("str.head"))},
        {"right", 2, "text, n", "The last `n` characters, or all but the first `-n`.",
         taking({kText, kInteger}, calling("str.tail"))},
        {"overlay",
         {3, 4},
         "text PLACING new FROM start[ FOR length]",
         "With a part replaced.",
         taking({kText, kText, kInteger}, expand_overlay)},
        {"trim,btrim",
         {1, 2},
         "text[, characters]",
         "Without blanks, or those characters, at its ends.",
         trimming("str.strip_chars")},
        {"ltrim",
         {1, 2},
         "text[, characters]",
         "Likewise, at its start.",
         trimming("str.strip_chars_start")},
        {"rtrim",
         {1, 2},
         "text[, characters]",
         "Likewise, at its end.",
         trimming("str.strip_chars_end")},
        {"lpad",
         {2, 3},
         "text, length[, fill]",
         "Filled at its start, or cut, to that length.",
         taking({kText, kInteger, kText}, expand_padding)},
        {"rpad",
         {2, 3},
         "text, length[, fill]",
         "Filled at its end, or cut, to that length.",
         taking({kText, kInteger, kText}, expand_padding)},
        {"repeat", 2, "text, n", "The text, or a list's elements, `n` times.", expand_repeat,
         kUnnamed},
        {"reverse", 1, "text", "Backwards.", expand_reverse},
        {"replace", 3, "text, old, new", "With each `old` replaced.",
         taking({kText}, expand_replace)},
        {"translate", 3, "text, from, to",
         "With each character of `from` replaced by its counterpart in `to`, or dropped.",
         taking({kText}, expand_translate)},
        {"normalize,nfc_normalize",
         {1, 2},
         "text[, form]",
         "In a normal form of Unicode: NFC by default.",
         taking({kText}, expand_normalize)},
        {"strip_accents,unaccent", 1, "text", "Without accents.",
         macro({kText}, R"(normalize(regexp_replace(normalize(a, NFD), '\p{M}', '', 'g')))")},
        {"strpos,instr", 2, "text, part",
         "Where the part first starts, or 0. Also `position(part IN text)`.",
         of_texts("str.position"), kUnnamed},
        {"contains", 2, "text, part", "Whether a text, list or map holds it.", expand_contains},
        {"starts_with,prefix,^@", 2, "text, part", "Whether it starts so.",
         of_texts("str.starts_with")},
        {"ends_with,suffix", 2, "text, part", "Whether it ends so.", of_texts("str.ends_with")},
        {"string_to_array,string_split,str_split,split", 2, "text, separator",
         "A list of the parts.", taking({kText}, expand_split)},
        {"split_part", 3, "text, separator, n",
         "One part, counted from 1 or from the end; else `''`.",
         taking({kText, kText, kInteger}, expand_split_part)},
        {"chr", 1, "code", "The character of a code point.",
         taking({kInteger}, calling("str.from_code_point"))},
        {"ascii", 1, "text", "The code point of the first character, or 0.",
         of_texts("str.first_code_point")},
        {"unicode,ord", 1, "text", "The code point of the first character, or -1.",
         macro({kText}, "if(a = '', -1, ascii(a))")},
        {"levenshtein,editdist3", 2, "a, b", "The fewest characters to insert, delete or replace.",
         counting("str.levenshtein")},
        {"damerau_levenshtein", 2, "a, b", "Likewise, where swapping two neighbours is one step.",
         counting("str.damerau_levenshtein")},
        {"hamming,mismatches", 2, "a, b", "The places at which texts of one length differ.",
         counting("str.hamming")},
        {"jaro_similarity", 2, "a, b", "The Jaro similarity, from 0 to 1.", of_texts("str.jaro")},
        {"jaro_winkler_similarity", 2, "a, b", "Likewise, with more weight on a common start.",
         of_texts("str.jaro_winkler")},
        {"jaccard", 2, "a, b", "The share of their distinct characters that both have.",
         macro({kText},
               "len(list_intersect(split(a, ''), split(b, ''))) / list_unique(split(a || b, ''))")},
    });

}  // namespace
}  // namespace frazil::sql_frontend
