#include "frazil/frontend/sql/last_round.h"

#include "frazil/base/check.h"

namespace frazil::sql_frontend {
namespace {

// The number of rows that the optimizer takes one round to have.
constexpr size_t kRoundRows = 1000;

class LastRound final : public Source,
                        public Dataset,
                        public std::enable_shared_from_this<LastRound> {
 public:
  explicit LastRound(Schema schema) : schema_(std::move(schema)) {}

  std::shared_ptr<const Dataset> open() const override { return shared_from_this(); }
  std::string describe() const override { return "last round"; }
  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return kRoundRows; }
  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    FRAZIL_UNREACHABLE();
  }

 private:
  Schema schema_;
};

}  // namespace

ColumnId add_round_column(Plan& plan, Scan& scan, Field field) {
  Schema schema = scan.dataset ? scan.dataset->schema() : Schema();
  scan.columns.push_back({plan.add_column(field), schema.size()});
  schema.add({std::to_string(schema.size()), std::move(field.type)});
  const auto source = std::make_shared<LastRound>(std::move(schema));
  scan.source = source;
  scan.dataset = source;
  return scan.columns.back().id;
}

}  // namespace frazil::sql_frontend
