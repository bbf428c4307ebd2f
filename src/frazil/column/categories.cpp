#include "frazil/column/categories.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/column/label_table.h"
#include "frazil/column/label_uses.h"
#include "frazil/memory/account.h"
#include "frazil/memory/allowance.h"
#include "frazil/memory/spill_count.h"
#include "frazil/platform/fork_safe_mutex.h"

namespace frazil {
namespace {

// A set is searched for unused labels once it takes this part of the memory limit, and again
// whenever it has doubled.
constexpr size_t kCrowdedPart = 8;

struct GuardedLabels {
  bool is_crowded() const {
    return table.byte_size() > std::max(2 * bytes_kept, process_memory_limit() / kCrowdedPart);
  }

  ForkSafeMutex mutex;
  LabelTable table;
  size_t bytes_kept = 0;  // By the last search.
};

struct NamedSets {
  struct Entry {
    std::weak_ptr<Categories> set;
    GuardedLabels* labels = nullptr;
  };

  ForkSafeMutex mutex;
  std::map<std::tuple<std::string, std::string, TypeId>, Entry> entries;
};

NamedSets& named_sets() {
  static auto& sets = *new NamedSets;
  return sets;
}

std::atomic<bool> is_any_set_crowded{false};

bool are_all_codes_in_columns() { return running_queries() == 0 && open_spill_files() == 0; }

void drop_unused_from(const Categories& set, GuardedLabels& labels) {
  // A query that starts after the test below waits for this lock before it gets any new code.
  const std::scoped_lock lock(labels.mutex);
  if (!labels.is_crowded() || !are_all_codes_in_columns()) return;
  try {
    Vector<uint8_t> is_used(labels.table.size(), 0);
    LabelUse::mark(set, is_used);
    labels.table.keep_only(is_used);
  } catch (const MemoryLimitError&) {
    return;  // The labels stay as they are, and the work at hand may not need more.
  }
  labels.bytes_kept = labels.table.byte_size();
}

// The same codes, which keep their labels even before a Categorical column holds them.
Buffer keeping_labels(const Categories& set, Buffer codes) {
  struct Owner {
    Owner(const Categories& set, Buffer own)
        : codes(std::move(own)),
          use(set, {codes.as<uint32_t>(), codes.size() / sizeof(uint32_t)}) {}

    Buffer codes;
    LabelUse use;
  };
  const auto owner = std::make_shared<const Owner>(set, std::move(codes));
  return Buffer::borrow(owner->codes.data(), owner->codes.size(), owner);
}

}  // namespace

struct Categories::Dictionary : GuardedLabels {};

void drop_unused_labels() {
  if (!is_any_set_crowded || !are_all_codes_in_columns()) return;
  is_any_set_crowded = false;
  std::vector<std::pair<std::shared_ptr<Categories>, GuardedLabels*>> sets;
  {
    const std::scoped_lock lock(named_sets().mutex);
    for (const auto& [identity, entry] : named_sets().entries) {
      sets.emplace_back(entry.set.lock(), entry.labels);
    }
  }
  for (const auto& [set, labels] : sets) {
    if (set) drop_unused_from(*set, *labels);
  }
}

Categories::~Categories() = default;

Categories::Categories() : dictionary_(std::make_unique<Dictionary>()) {
  static std::atomic<uint64_t> next_class{0};
  equality_class_ = next_class++;
}

std::shared_ptr<Categories> Categories::named(const std::string& name,
                                              const std::string& name_space, TypeId physical) {
  auto& [mutex, known] = named_sets();
  if (physical != TypeId::UInt8 && physical != TypeId::UInt16 && physical != TypeId::UInt32) {
    fail<ArgumentError>("the physical type of Categories must be UInt8, UInt16 or UInt32");
  }
  // Made before locking, since it holds a ForkSafeMutex of its own.
  std::shared_ptr<Categories> fresh(new Categories);
  fresh->name_ = name;
  fresh->name_space_ = name_space;
  fresh->physical_ = physical;

  const std::scoped_lock lock(mutex);
  const std::tuple identity{name, name_space, physical};
  if (auto existing = known[identity].set.lock()) return existing;
  std::erase_if(known, [](const auto& entry) { return entry.second.set.expired(); });
  known[identity] = {fresh, fresh->dictionary_.get()};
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
  const Allowance unbounded;  // The labels take as much for one row as for many.
  const std::scoped_lock lock(dictionary_->mutex);
  return dictionary_->table.labels();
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
  Buffer buffer = codes.share();
  if (frozen_) {
    dictionary_->table.find(strings, codes);
  } else {
    const Allowance unbounded;
    const std::scoped_lock lock(dictionary_->mutex);
    add ? dictionary_->table.insert(strings, codes) : dictionary_->table.find(strings, codes);
    if (dictionary_->is_crowded()) is_any_set_crowded = true;
    if (MemoryAccount::current() == nullptr) buffer = keeping_labels(*this, std::move(buffer));
  }
  const uint64_t most = low_bits(8 * DataType(physical_).width());
  Bitmap validity = Bitmap::from_test(codes.size(), [&](size_t row) {
    if (codes[row] != kNoId && codes[row] >= most) {
      fail<ComputeError>("the categories '{}' can hold at most {} labels", name_, most);
    }
    return codes[row] != kNoId;
  });
  if (validity.count_set(codes.size()) == codes.size()) validity = {};
  return Column::of_values(UInt32, std::move(buffer), validity);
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
