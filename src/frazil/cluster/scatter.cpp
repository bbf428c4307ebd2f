#include "frazil/cluster/scatter.h"

#include "frazil/algorithm/partition.h"
#include "frazil/base/hash.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/column/type_parts.h"

namespace frazil {
namespace {

// Unlike the seeds by which a task partitions its own rows.
constexpr uint64_t kClusterSeed = 1000;
constexpr size_t kSampledKeys = 512;

// Each process has its own codes, so only labels hash alike everywhere.
Column with_labels(const Column& column) {
  const DataType& type = column.type();
  if (!has_part(type, &DataType::has_categories)) return column;
  if (type.has_categories()) return decode_categories(column);
  const Column flat = flatten(column);
  if (type.storage() == Storage::Struct) {
    std::vector<Column> values;
    std::vector<Field> fields;
    for (const Column& field : flat.fields()) {
      values.push_back(flatten(with_labels(field)));
      fields.push_back({std::to_string(fields.size()), values.back().type()});
    }
    return Column::of_structs(Struct(fields), flat.size(), values, flat.validity());
  }
  const Column lists = trim_elements(flat);
  const Column elements = flatten(with_labels(lists.elements()));
  if (type.storage() == Storage::List)
    return Column::of_lists(List(elements.type()), lists.buffer(), elements, lists.validity());
  return Column::of_arrays(Array(elements.type(), type.array_size()), lists.size(), elements,
                           lists.validity());
}

class Scatter final : public Operator {
 public:
  Scatter(std::vector<StorePtr> pieces, std::vector<size_t> keys, Splitter splitter)
      : pieces_(std::move(pieces)), keys_(std::move(keys)), splitter_(std::move(splitter)) {}

  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalScatter>(*this);
  }
  void finish() override {
    for (const StorePtr& piece : pieces_) piece->seal();
  }

 private:
  class LocalScatter final : public LocalOperator {
   public:
    explicit LocalScatter(const Scatter& owner) : owner_(owner) {
      for (const StorePtr& piece : owner.pieces_) writers_.emplace_back(*piece);
    }

    void push(Batch batch) override {
      const auto [rows, offsets] =
          group_rows(owner_.splitter_(batch.select(owner_.keys_)), writers_.size());
      for (size_t i = 0; i < writers_.size(); ++i) {
        if (const size_t count = offsets[i + 1] - offsets[i])
          writers_[i].add(batch.take(rows.slice(offsets[i], count)), morsel());
      }
    }
    void end_morsel() override {
      for (BatchStore::Writer& writer : writers_) writer.flush();
    }

   private:
    const Scatter& owner_;
    std::vector<BatchStore::Writer> writers_;
  };

  std::vector<StorePtr> pieces_;
  std::vector<size_t> keys_;
  Splitter splitter_;
};

}  // namespace

Splitter hash_splitter(size_t pieces) {
  return [pieces](Batch keys) {
    for (Column& key : keys.columns) key = with_labels(key);
    const Vector<uint64_t> hashes = hash_rows(keys.columns, keys.rows, kClusterSeed);
    Vector<uint32_t> targets(keys.rows);
    std::ranges::transform(hashes, targets.begin(),
                           [&](uint64_t hash) { return ((hash >> 32) * pieces) >> 32; });
    return targets;
  };
}

Splitter range_splitter(Batch bounds, std::vector<SortOrder> orders) {
  return [bounds = std::move(bounds), orders = std::move(orders)](const Batch& keys) {
    // The sort is stable, so a row that equals a bound always comes after it.
    const Batch all = concat_batches(types_of(keys.columns), std::array{bounds, keys});
    Vector<uint32_t> targets(keys.rows);
    uint32_t passed = 0;
    for (const uint32_t row : sort_rows(all.columns, orders, all.rows)) {
      if (row < bounds.rows) {
        ++passed;
      } else {
        targets[row - bounds.rows] = passed;
      }
    }
    return targets;
  };
}

std::shared_ptr<Operator> make_scatter(std::vector<StorePtr> pieces, std::vector<size_t> keys,
                                       Splitter splitter) {
  return std::make_shared<Scatter>(std::move(pieces), std::move(keys), std::move(splitter));
}

KeySample sample_keys(const BatchStore& store, std::span<const size_t> keys) {
  std::vector<DataType> types;
  for (const size_t key : keys) types.push_back(store.types()[key]);
  const size_t stride = std::max<size_t>(1, store.rows() / kSampledKeys);
  std::vector<Batch> picked;
  for (size_t first = 0; first + stride <= store.rows(); first += stride) {
    // Not evenly spaced, since keys may repeat with a period.
    const size_t row = first + hash_word(first) % stride;
    const size_t index = store.index_of_row(row);
    const Batch one = store.read(index, keys).slice(row - store.first_row_of(index), 1);
    picked.push_back(concat_batches(types, {&one, 1}));
  }
  return {concat_batches(types, picked), store.rows()};
}

Batch range_bounds(std::span<const KeySample> samples, std::span<const DataType> types,
                   std::span<const SortOrder> orders, size_t ranges) {
  std::vector<Batch> batches;
  std::vector<size_t> weights;
  size_t total = 0;
  for (const auto& [keys, rows] : samples) {
    if (keys.rows == 0) continue;
    batches.push_back(keys);
    weights.insert(weights.end(), keys.rows, rows / keys.rows);
    total += rows / keys.rows * keys.rows;
  }
  const Batch all = concat_batches(types, batches);
  Vector<uint32_t> bounds;
  size_t before = 0;
  for (const uint32_t row : sort_rows(all.columns, orders, all.rows)) {
    if (bounds.size() + 1 < ranges && before * ranges >= (bounds.size() + 1) * total)
      bounds.push_back(row);
    before += weights[row];
  }
  return all.take(std::move(bounds));
}

}  // namespace frazil
