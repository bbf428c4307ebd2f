#include "frazil/column/categories.h"

#include <map>
#include <tuple>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/string_table.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {

struct Categories::Dictionary {
  ForkSafeMutex mutex;
  StringTable table;
  Column labels;  // A cache of the table's strings.
};

Categories::~Categories() = default;

Categories::Categories() : dictionary_(std::make_unique<Dictionary>()) {
  static std::atomic<uint64_t> next_class{0};
  equality_class_ = next_class++;
}

std::shared_ptr<Categories> Categories::named(const std::string& name,
                                              const std::string& name_space, TypeId physical) {
  using Identity = std::tuple<std::string, std::string, TypeId>;
  static auto& mutex = *new ForkSafeMutex;
  static auto& known = *new std::map<Identity, std::weak_ptr<Categories>>;
  if (physical != TypeId::UInt8 && physical != TypeId::UInt16 && physical != TypeId::UInt32) {
    fail<ArgumentError>("the physical type of Categories must be UInt8, UInt16 or UInt32");
  }
  // Made before locking, since it holds a ForkSafeMutex of its own.
  std::shared_ptr<Categories> fresh(new Categories);
  fresh->name_ = name;
  fresh->name_space_ = name_space;
  fresh->physical_ = physical;

  const std::scoped_lock lock(mutex);
  const Identity identity{name, name_space, physical};
  if (auto existing = known[identity].lock()) return existing;
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  known[identity] = fresh;
  return fresh;
}

std::shared_ptr<Categories> Categories::frozen(const std::vector<std::string>& labels) {
  ColumnBuilder builder(String, labels.size());
  for (const std::string& label : labels) builder.append_string(label);
  std::shared_ptr<Categories> categories(new Categories);
  const Column codes = categories->encode(builder.finish());
  for (size_t i = 0; i < labels.size(); ++i) {
    if (codes.values<uint32_t>()[i] != i) {
      fail<ArgumentError>("Enum categories must be unique, but '{}' is repeated", labels[i]);
    }
  }
  categories->frozen_ = true;
  if (labels.size() <= UINT16_MAX) {
    categories->physical_ = labels.size() <= UINT8_MAX ? TypeId::UInt8 : TypeId::UInt16;
  }
  return categories;
}

bool Categories::same_codes_as(const Categories& other) const {
  if (this == &other || equality_class_ == other.equality_class_) return true;
  if (!frozen_ || !other.frozen_ || dictionary_->table.size() != other.dictionary_->table.size())
    return false;
  const Column own = labels();
  const Column theirs = other.labels();
  for (size_t code = 0; code < own.size(); ++code) {
    if (own.string_at(code) != theirs.string_at(code)) return false;
  }
  // Always the lower, so that three or more equal sets settle on one.
  const uint64_t shared = std::min(equality_class_.load(), other.equality_class_.load());
  equality_class_ = shared;
  other.equality_class_ = shared;
  return true;
}

Column Categories::labels() const {
  auto& [mutex, table, cached] = *dictionary_;
  const std::scoped_lock lock(mutex);
  if (!cached || cached.size() != table.size()) cached = table.strings(String);
  return cached;
}

Column Categories::encode(const Column& strings, bool add) {
  FRAZIL_CHECK(strings.type() == String);
  if (strings.is_constant() && strings.size() > 0) {
    return Column::constant(encode_flat(strings.base(), add), strings.size());
  }
  return encode_flat(flatten(strings), add);
}

Column Categories::encode_flat(const Column& strings, bool add) {
  Vector<uint32_t> codes(strings.size());
  if (frozen_) {
    dictionary_->table.find(strings, codes.data());
  } else if (const std::scoped_lock lock(dictionary_->mutex); add) {
    dictionary_->table.insert(strings, codes.data());
  } else {
    dictionary_->table.find(strings, codes.data());
  }
  const uint64_t most = low_bits(8 * DataType(physical_).width());
  Bitmap validity = Bitmap::from_test(codes.size(), [&](size_t row) {
    if (codes[row] != kNoId && codes[row] >= most) {
      fail<ComputeError>("the categories '{}' can hold at most {} labels", name_, most);
    }
    return codes[row] != kNoId;
  });
  if (validity.count_set(codes.size()) == codes.size()) validity = {};
  return Column::of_values(UInt32, codes.release(), validity);
}

Column decode_categories(const Column& codes) {
  const Column labels = codes.type().categories()->labels();
  if (codes.is_constant()) return Column::constant(decode_categories(codes.base()), codes.size());
  const Column flat = flatten(codes);
  if (!flat.validity()) return take(labels, Indices(flat.buffer()));
  Vector<uint32_t> in_range(flat.size());
  for (size_t row = 0; row < flat.size(); ++row) {
    in_range[row] = flat.validity()[row] ? flat.values<uint32_t>()[row] : 0;
  }
  return take(labels, std::move(in_range), flat.validity());
}

}  // namespace frazil
