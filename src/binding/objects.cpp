#include "binding/objects.h"

#include "frazil/base/check.h"
#include "frazil/column/objects.h"

namespace frazil::binding {
namespace {

Imported equality_class("frazil.datatypes.objects", "equality_class");

class PythonObjects final : public ObjectPool {
 public:
  explicit PythonObjects(nb::list items) : items_(std::move(items)) {}
  ~PythonObjects() override {
    for (PyObject* held : {items_.release().ptr(), classes_.release().ptr()}) {
      release_with_gil([](void* object) { Py_XDECREF(static_cast<PyObject*>(object)); }, held);
    }
  }

  nb::object at(size_t index) const { return items_[index]; }

  std::string text(size_t index) const override {
    const HeldGil gil;
    return text_of(at(index));
  }

  bool equals(size_t index, const PooledObject& other) const override {
    const auto* theirs = dynamic_cast<const PythonObjects*>(other.pool.get());
    const HeldGil gil;
    return theirs != nullptr && at(index).equal(theirs->at(other.index));
  }

  uint64_t key(size_t index) const override {
    const HeldGil gil;
    const nb::object known = classes_.attr("get")(index);
    const nb::object found = known.is_none() ? classes_.attr("setdefault")(
                                                   index, call_python(*equality_class, at(index)))
                                             : known;
    return reinterpret_cast<uintptr_t>(found.ptr());
  }

 private:
  nb::list items_;
  nb::dict classes_;  // By index, of the objects that have served as keys.
};

}  // namespace

Column column_of_python_objects(nb::list items) {
  const size_t count = items.size();
  const Bitmap validity = Bitmap::from_test(count, [&](size_t i) { return !items[i].is_none(); });
  return column_of_objects(std::make_shared<PythonObjects>(std::move(items)), count, validity);
}

nb::object python_object_at(const Column& objects, size_t row) {
  const auto [pool, index] = object_at(objects, row);
  const auto* own = dynamic_cast<const PythonObjects*>(pool.get());
  if (own == nullptr) fail<ComputeError>("the objects of this column are not Python's");
  return own->at(index);
}

}  // namespace frazil::binding
