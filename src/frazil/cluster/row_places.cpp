#include "frazil/cluster/row_places.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/expr/segment_evaluator.h"

namespace frazil {
namespace {

constexpr int kPlaceInMorselBits = 36;

class PlacingReader final : public MorselReader {
 public:
  PlacingReader(std::unique_ptr<MorselReader> rows, size_t column, uint64_t first)
      : rows_(std::move(rows)), column_(column), first_(first) {}

  size_t advance(size_t max_rows) override {
    first_ += window_;
    return window_ = rows_->advance(max_rows);
  }

  Column read(size_t column, const Indices* rows) override {
    if (column != column_) return rows_->read(column, rows);
    const Column places = positions_from(first_, window_);
    return rows == nullptr ? places : take(places, *rows);
  }

 private:
  std::unique_ptr<MorselReader> rows_;
  size_t column_;
  uint64_t first_;
  size_t window_ = 0;
};

class PlacingDataset final : public Dataset {
 public:
  explicit PlacingDataset(std::shared_ptr<const Dataset> rows) : rows_(std::move(rows)) {
    for (const Field& field : rows_->schema())
      schema_.add({std::to_string(schema_.size()), field.type});
    schema_.add({"place", UInt64});
  }

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return rows_->morsel_count(); }
  std::optional<size_t> morsel_rows(size_t morsel) const override {
    return rows_->morsel_rows(morsel);
  }
  size_t estimated_rows() const override { return rows_->estimated_rows(); }
  bool is_in_memory() const override { return rows_->is_in_memory(); }
  std::optional<MorselBounds> bounds(size_t column) const override {
    return column + 1 < schema_.size() ? rows_->bounds(column) : std::nullopt;
  }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> columns) const override {
    FRAZIL_CHECK(morsel >> (64 - kPlaceInMorselBits) == 0);
    std::vector<size_t> stored(columns.begin(), columns.end());
    std::erase(stored, schema_.size() - 1);
    return std::make_unique<PlacingReader>(rows_->open(morsel, stored), schema_.size() - 1,
                                           uint64_t{morsel} << kPlaceInMorselBits);
  }

 private:
  std::shared_ptr<const Dataset> rows_;
  Schema schema_;
};

}  // namespace

std::shared_ptr<const Dataset> with_row_places(std::shared_ptr<const Dataset> dataset) {
  return std::make_shared<PlacingDataset>(std::move(dataset));
}

}  // namespace frazil
