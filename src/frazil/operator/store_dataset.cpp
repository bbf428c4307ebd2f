#include "frazil/operator/store_dataset.h"

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

class StoreReader final : public MorselReader {
 public:
  StoreReader(const BatchStore& store, size_t first, size_t end)
      : store_(store), next_(first), end_(end) {}

  size_t advance(size_t max_rows) override {
    start_ += rows_;
    if (start_ == batch_.rows && next_ < end_) {
      batch_ = {store_.rows_of(next_++), std::vector<Column>(store_.types().size())};
      start_ = 0;
    }
    rows_ = std::min(max_rows, batch_.rows - start_);
    return rows_;
  }

  Column read(size_t column, const Indices* rows) override {
    Column& loaded = batch_.columns[column];
    if (!loaded) loaded = store_.read(next_ - 1, {&column, 1}).columns[0];
    const Column window = loaded.slice(start_, rows_);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  const BatchStore& store_;
  size_t next_;
  size_t end_;
  Batch batch_;
  size_t start_ = 0;
  size_t rows_ = 0;
};

class StoreDataset final : public Dataset {
 public:
  explicit StoreDataset(std::shared_ptr<const BatchStore> store)
      : store_(std::move(store)), starts_(store_morsels(*store_)) {
    for (const DataType& type : store_->types())
      schema_.add({std::to_string(schema_.size()), type});
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return starts_.size() - 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return store_->rows(); }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> /*columns*/) const override {
    return std::make_unique<StoreReader>(*store_, starts_[morsel], starts_[morsel + 1]);
  }

 private:
  std::shared_ptr<const BatchStore> store_;
  std::vector<size_t> starts_;
  Schema schema_;
};

}  // namespace

std::shared_ptr<const Dataset> store_dataset(std::shared_ptr<const BatchStore> store) {
  return std::make_shared<StoreDataset>(std::move(store));
}

std::vector<size_t> store_morsels(const BatchStore& store) {
  return store.cut_into_runs(morsel_rows_for(store.rows()), worker_share());
}

}  // namespace frazil
