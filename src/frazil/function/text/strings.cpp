#include "frazil/function/text/strings.h"

#include "frazil/base/check.h"

namespace frazil {
namespace {

// A column of patterns mostly repeats a few hundred at most.
constexpr size_t kMostCachedPatterns = 256;
// Polars refuses another type with InvalidOperationError in these, and SchemaError in the others.
constexpr std::array kSearches = {"contains", "starts_with", "ends_with",
                                  "find",     "replace",     "extract_many"};

bool is_same_kind(const DataType& type, const DataType& wanted) {
  if (type == wanted || type.is_null()) return true;
  if (wanted.is_integer()) return type.is_numeric() || type == Boolean;
  if (wanted.id() == TypeId::List) {
    return type.id() == TypeId::List && is_same_kind(type.inner(), wanted.inner());
  }
  return wanted == Binary && type == String;
}

}  // namespace

std::vector<DataType> text_casts(const Call& call, std::initializer_list<DataType> others) {
  std::vector<DataType> casts = {call.name.starts_with("bin.") ? Binary : String};
  const auto is_verb = [&](const char* verb) { return call.name.substr(4).starts_with(verb); };
  const bool is_search = std::ranges::any_of(kSearches, is_verb) || call.name == "str.extract";
  const auto mismatch = [&](size_t i) {
    return fmt::format("`{}` expected {} type, got: {} (of '{}')", call.name, casts[i].to_string(),
                       call.type(i).short_name(), call.arguments[i].name);
  };
  if (call.type() != casts[0] && !call.type().is_null()) {
    if (is_search) throw InvalidOperationError(mismatch(0));
    throw SchemaError(mismatch(0));
  }
  casts.insert(casts.end(), others);
  for (size_t i = 1; i < casts.size(); ++i) {
    // A search writes its pattern or replacement as text.
    const bool is_spelled = is_search && casts[i] == String &&
                            (call.type(i).has_categories() || call.type(i).is_integer());
    if (is_spelled || is_same_kind(call.type(i), casts[i])) continue;
    if (casts[i].is_integer()) call.refuse();
    throw SchemaError(mismatch(i));
  }
  return casts;
}

void PartWriter::add_null() {
  if (size() > validity_.size()) validity_.append_repeated(true, size() - validity_.size());
  validity_.push_back(false);
  views_.push_back({});
}

Column PartWriter::finish() {
  Bitmap validity;
  if (validity_.size() > 0) {
    validity_.append_repeated(true, size() - validity_.size());
    validity = validity_.finish();
  }
  return Column::of_views(source_.type(), views_.release(), source_.heaps(), validity,
                          /*sparse_heaps=*/true);
}

Column split_strings(Columns columns, const std::function<void(size_t, PartWriter&)>& split) {
  const Bitmap validity = joint_validity(columns);
  PartWriter parts(columns[0]);
  Vector<int64_t> offsets(columns[0].size() + 1);
  offsets[0] = 0;
  for (size_t row = 0; row < columns[0].size(); ++row) {
    if (!validity || validity[row]) split(row, parts);
    offsets[row + 1] = static_cast<int64_t>(parts.size());
  }
  return Column::of_lists(List(columns[0].type()), offsets.release(), parts.finish(), validity);
}

// Of the functions that have no option `literal`, those of bytes and those that split take their
// pattern literally, and the others as a regular expression.
Patterns::Patterns(const Call& call)
    : literal_(call.options.declares("literal")
                   ? call.options.get<bool>("literal")
                   : call.name.starts_with("bin.") || call.name.starts_with("str.split")),
      strict_(!call.options.declares("strict") || call.options.get<bool>("strict")),
      may_fail_(strict_ && !literal_ && !call.arguments[1].literal) {
  const auto& pattern = call.arguments[1].literal;
  if (pattern && !pattern->is_null() && !pattern->type().is_integer())
    compile(pattern->as_string());
}

const Regex* Patterns::compile(std::string_view pattern) {
  last_ = nullptr;
  auto found = cache_.find(std::string(pattern));
  if (found == cache_.end()) {
    if (cache_.size() == kMostCachedPatterns) cache_.clear();
    std::unique_ptr<Regex> regex;
    try {
      regex = std::make_unique<Regex>(pattern, literal_);
    } catch (const ComputeError&) {
      if (strict_) throw;
    }
    found = cache_.emplace(pattern, std::move(regex)).first;
  }
  last_ = &*found;
  return found->second.get();
}

Binding with_patterns(const Call& call, DataType type, std::vector<DataType> casts,
                      std::function<Column(Columns, Patterns&)> kernel) {
  Patterns patterns(call);
  const Elementwise run = [patterns, kernel = std::move(kernel)](Columns columns) mutable {
    return kernel(columns, patterns);
  };
  return {std::move(type), run, std::move(casts), patterns.may_fail()};
}

}  // namespace frazil
