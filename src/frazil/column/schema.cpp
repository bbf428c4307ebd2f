#include "frazil/column/schema.h"

#include <ostream>

#include "frazil/base/check.h"
#include "frazil/base/error_context.h"

namespace frazil {
namespace {

// Up to here a search is quicker than building and copying a map.
constexpr size_t kNarrowSchema = 32;
constexpr size_t kNamesInMessage = 30;

}  // namespace

Schema::Schema(std::vector<Field> fields) {
  fields_.reserve(fields.size());
  for (Field& field : fields) add(std::move(field));
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const Field& field : fields_) names.push_back(field.name);
  return names;
}

std::vector<DataType> Schema::dtypes() const {
  std::vector<DataType> types;
  types.reserve(size());
  for (const Field& field : fields_) types.push_back(field.type);
  return types;
}

std::optional<size_t> Schema::find(std::string_view name) const {
  if (size() > kNarrowSchema) {
    const auto found = positions_.find(std::string(name));
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }
  for (size_t i = 0; i < size(); ++i) {
    if (fields_[i].name == name) return i;
  }
  return std::nullopt;
}

size_t Schema::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  std::string valid;
  for (size_t i = 0; i < std::min(size(), kNamesInMessage); ++i) {
    valid += fmt::format("{}\"{}\"", i > 0 ? ", " : "", fields_[i].name);
  }
  const std::string message = fmt::format("unable to find column \"{}\"; valid columns: [{}{}]",
                                          name, valid, size() > kNamesInMessage ? ", ..." : "");
  throw explained(ColumnNotFoundError(message),
                  {.column = std::string(name), .suggestions = near_spellings(name, names())});
}

void Schema::add(Field field) {
  if (find(field.name)) {
    fail<DuplicateError>("the column name '{}' would occur more than once; give one an alias",
                         field.name);
  }
  fields_.push_back(std::move(field));
  if (size() <= kNarrowSchema) return;
  for (size_t i = positions_.size(); i < size(); ++i) positions_.emplace(fields_[i].name, i);
}

std::ostream& operator<<(std::ostream& stream, const Schema& schema) {
  stream << "Schema({";
  for (size_t i = 0; i < schema.size(); ++i) {
    stream << (i > 0 ? ", '" : "'") << schema[i].name << "': " << schema[i].type;
  }
  return stream << "})";
}

}  // namespace frazil
