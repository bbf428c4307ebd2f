#include "frazil/plan/table_source.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/settings.h"
#include "frazil/store/column_codec.h"
#include "frazil/syntax/options.h"

namespace frazil {
namespace {

// Tied to the batch size, so that tests with tiny batches also get many morsels.
constexpr size_t kBatchesInMorsel = 8;
// A second batch keeps small tables on one thread, but would leave most of many threads idle: on
// 16, a pattern's search of 200,000 rows is estimated at 5.5 ms with two, and 3.0 with one.
constexpr size_t kFewestBatchesInMorsel = 2;
constexpr size_t kManyThreads = 8;
constexpr size_t kMorselsForThread = 8;

class TableReader final : public MorselReader {
 public:
  TableReader(const Table& table, std::span<const size_t> columns, size_t first, size_t rows)
      : table_(table),
        columns_(columns.begin(), columns.end()),
        places_(table.width()),
        left_(rows) {
    for (const size_t column : columns) places_[column] = table.column(column).locate(first);
    std::ranges::sort(columns_);
    columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
  }

  size_t advance(size_t max_rows) override {
    const size_t done = rows_;
    left_ -= done;
    rows_ = std::min(max_rows, left_);
    if (rows_ == 0) return 0;
    for (const size_t column : columns_) {
      const std::span<const Column> pieces = table_.column(column).pieces();
      auto& [piece, row] = places_[column];
      row += done;
      if (row == pieces[piece].size()) places_[column] = {piece + 1, 0};
      rows_ = std::min(rows_, pieces[piece].size() - row);
    }
    return rows_;
  }

  Column read(size_t column, const Indices* rows) override {
    const auto [piece, row] = places_[column];
    const Column window = table_.column(column).pieces()[piece].slice(row, rows_);
    return rows == nullptr ? window : take(window, *rows);
  }

 private:
  const Table& table_;
  std::vector<size_t> columns_;
  std::vector<PiecedColumn::Position> places_;  // Of the window, by column.
  size_t left_;
  size_t rows_ = 0;
};

class TableDataset final : public Dataset {
 public:
  explicit TableDataset(Table table) : table_(std::move(table)) {}

  const Schema& schema() const override { return table_.schema(); }
  size_t morsel_count() const override { return divide_up(table_.height(), morsel_size_); }
  std::optional<size_t> morsel_rows(size_t morsel) const override { return rows_of(morsel); }
  size_t estimated_rows() const override { return table_.height(); }
  bool is_in_memory() const override { return true; }

  std::unique_ptr<MorselReader> open(size_t morsel,
                                     std::span<const size_t> columns) const override {
    return std::make_unique<TableReader>(table_, columns, morsel * morsel_size_, rows_of(morsel));
  }

 private:
  size_t rows_of(size_t morsel) const {
    return std::min(morsel_size_, table_.height() - morsel * morsel_size_);
  }

  Table table_;
  size_t morsel_size_ = morsel_rows_for(table_.height());
};

class TableSource final : public Source {
 public:
  explicit TableSource(Table table) : table_(std::move(table)) {}

  std::shared_ptr<const Dataset> open() const override {
    return std::make_shared<TableDataset>(table_);
  }
  std::string describe() const override { return fmt::format("table of {} rows", table_.height()); }
  Options recipe() const override {
    std::vector<Column> columns;
    for (const PiecedColumn& column : table_.columns()) columns.push_back(column.contiguous());
    return {{"names", table_.schema().names()}, {"columns", columns}, {"height", table_.height()}};
  }

 private:
  Table table_;
};

}  // namespace

std::shared_ptr<const Source> table_source(Table table) {
  return std::make_shared<TableSource>(std::move(table));
}

Table table_from_recipe(const Options& recipe) {
  const auto names = recipe.list<std::string>("names");
  const auto values = recipe.list<Column>("columns");
  const auto height = recipe.get<int64_t>("height");
  require_intact(names.size() == values.size() && height >= 0);
  Schema schema;
  std::vector<PiecedColumn> columns;
  for (const Column& column : values) {
    schema.add({names[schema.size()], column.type()});
    columns.emplace_back(column);
  }
  return {std::move(schema), std::move(columns), static_cast<size_t>(height)};
}

size_t morsel_rows_for(size_t rows) {
  const size_t batches = rows / settings().batch_rows / (settings().threads * kMorselsForThread);
  const bool is_spread_thin =
      settings().threads >= kManyThreads && rows > kFewestBatchesInMorsel * settings().batch_rows;
  const size_t fewest = is_spread_thin ? 1 : kFewestBatchesInMorsel;
  return settings().batch_rows * std::clamp(batches, fewest, kBatchesInMorsel);
}

size_t preferred_morsel_rows() { return settings().batch_rows * kBatchesInMorsel; }

}  // namespace frazil
