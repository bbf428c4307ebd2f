#include "frazil/column/extension.h"

#include <mutex>
#include <set>

#include "frazil/column/gather.h"
#include "frazil/column/objects.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

struct UnwrappedNames {
  ForkSafeMutex mutex;
  std::set<std::string> names;
};

UnwrappedNames& unwrapped_names() {
  static auto* const instance = new UnwrappedNames;
  return *instance;
}

}  // namespace

const DataType& storage_type(const DataType& type) {
  return is_extension(type) ? type.fields()[0].type : type;
}

Column storage_of(const Column& column) {
  return is_extension(column.type()) ? flatten(column).fields()[0] : column;
}

Column to_extension(const Column& storage, const DataType& type) {
  const Column flat = flatten(storage);
  return Column::of_structs(type, flat.size(), {flat}, flat.validity());
}

int class_of(const DataType& type) {
  if (!is_extension(type)) return static_cast<int>(type.id());
  return is_object(type) ? kObjectClass : kExtensionClass;
}

void set_read_as_storage(const std::string& name, bool as_storage) {
  const std::scoped_lock lock(unwrapped_names().mutex);
  unwrapped_names().names.erase(name);
  if (as_storage) unwrapped_names().names.insert(name);
}

bool is_read_as_storage(const std::string& name) {
  const std::scoped_lock lock(unwrapped_names().mutex);
  return unwrapped_names().names.contains(name);
}

}  // namespace frazil
