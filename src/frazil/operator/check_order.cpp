// Checks that a column ascends within groups, as its rows stream past.
//
// Each worker checks its own morsel, and then hands on each group's first and last value. Those are
// partitioned, in order, and checked alike at the end.
#include "frazil/algorithm/grouper.h"
#include "frazil/column/builder.h"
#include "frazil/context/budget.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/ordered_values.h"
#include "frazil/operator/partitions.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

struct Checking {
  [[noreturn]] void refuse() const {
    if (check.keys.empty() || !check.refuses_nulls) {
      fail<InvalidOperationError>(
          "argument in operation '{}' is not sorted: sort the frame by '{}'{} first",
          check.operation, name, check.keys.empty() ? "" : ", at least within each group,");
    }
    fail<ComputeError>("input data is not sorted: `{}` needs '{}' to ascend within each group",
                       check.operation, name);
  }

  const CheckOrder& check;
  std::string name;
  std::vector<DataType> key_types;
  std::vector<size_t> inputs;  // The keys, then the column.
  std::vector<size_t> outputs;
  std::optional<Partitions> ends;
};

// Rows have the keys, and then a column from to_ordered() without nulls.
class GroupEnds {
 public:
  explicit GroupEnds(const Checking& checking) : checking_(&checking) {
    if (!checking.key_types.empty()) grouper_.emplace(checking.key_types);
  }

  size_t byte_size() const { return bytes_ + (grouper_ ? grouper_->byte_size() : 0); }

  void add(const Batch& rows) {
    const Column& values = rows.columns.back();
    ids_.clear();
    if (grouper_)
      grouper_->insert(std::span(rows.columns).first(rows.columns.size() - 1), rows.rows,
                       ids_.extend(rows.rows));
    const size_t known = groups_;
    groups_ = grouper_ ? grouper_->size() : 1;
    bytes_ += (groups_ - known) * 2 * sizeof(int128_t);
    type_ = values.type();
    dispatch_ordered(values, [&]<typename T>(T) {
      ends_.resize(groups_ * 2 * sizeof(T));
      if (!ascends(OrderedValues<T>(stable(values)), rows.rows, known,
                   reinterpret_cast<T*>(ends_.data())))
        checking_->refuse();
    });
  }

  // Two rows for each group: its first value and its last.
  Batch finish() {
    if (groups_ == 0) return {};
    Vector<uint32_t> twice(2 * groups_);
    for (uint32_t i = 0; i < twice.size(); ++i) twice[i] = i / 2;
    Batch result = Batch{groups_, grouper_ ? grouper_->finish() : std::vector<Column>()}.take(
        std::move(twice));
    if (type_ != Binary) {
      result.columns.push_back(Column::of_values(type_, ends_.release()));
      return result;
    }
    ColumnBuilder texts(Binary);
    for (size_t i = 0; i < result.rows; ++i)
      texts.append_string(reinterpret_cast<const std::string_view*>(ends_.data())[i]);
    result.columns.push_back(texts.finish());
    return result;
  }

 private:
  // The strings that `ends_` refers to must stay alive.
  const Column& stable(const Column& values) {
    if (values.type() != Binary) return values;
    bytes_ += values.byte_size();
    return kept_.emplace_back(values);
  }

  template <typename T>
  bool ascends(OrderedValues<T> values, size_t rows, size_t known, T* ends) const {
    bool descends = false;
    if (!grouper_) {
      if (known == 0) ends[0] = ends[1] = values[0];
      descends = precedes(values[0], ends[1]);
      for (size_t row = 1; row < rows; ++row) descends |= precedes(values[row], values[row - 1]);
      ends[1] = values[rows - 1];
      return !descends;
    }
    const uint32_t* ids = ids_.data();
    for (size_t row = 0; row < rows; ++row) {
      T* own = ends + size_t{2} * ids[row];
      if (ids[row] == known) {
        own[0] = own[1] = values[row];
        ++known;
      }
      descends |= precedes(values[row], own[1]);
      own[1] = values[row];
    }
    return !descends;
  }

  const Checking* checking_;
  std::optional<Grouper> grouper_;
  Vector<uint32_t> ids_;
  size_t groups_ = 0;
  DataType type_;
  Vector<uint8_t> ends_;
  std::vector<Column> kept_;
  size_t bytes_ = 0;
};

class LocalCheck final : public LocalOperator {
 public:
  explicit LocalCheck(Checking& checking)
      : checking_(checking), groups_(checking), writer_(*checking.ends) {}

  void push(Batch batch) override {
    Batch rows = batch.select(checking_.inputs);
    if (rows.columns.back().null_count() > 0) {
      if (checking_.check.refuses_nulls) {
        fail<ComputeError>("null values in `{}` are not supported: fill or drop those of '{}'",
                           checking_.check.operation, checking_.name);
      }
      rows = rows.take(Indices::of_set_bits(rows.columns.back().row_validity(), rows.rows));
    }
    if (rows.rows > 0) {
      rows.columns.back() = to_ordered(rows.columns.back());
      groups_.add(rows);
      if (groups_.byte_size() > buffer_share()) hand_on();
    }
    emit(batch.select(checking_.outputs));
  }

  void end_morsel() override {
    hand_on();
    writer_.flush();
  }

 private:
  void hand_on() {
    Batch ends = std::exchange(groups_, GroupEnds(checking_)).finish();
    if (ends.rows > 0) writer_.add(std::move(ends), morsel());
  }

  Checking& checking_;
  GroupEnds groups_;
  Partitions::Writer writer_;
};

class CheckOperator final : public Operator {
 public:
  CheckOperator(std::vector<DataType> types, std::shared_ptr<Checking> checking)
      : Operator(std::move(types)), checking_(std::move(checking)) {}
  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalCheck>(*checking_);
  }

 private:
  std::shared_ptr<Checking> checking_;
};

// Gives no rows.
class VerdictFeed final : public SimpleFeed {
 public:
  VerdictFeed(std::vector<DataType> types, std::shared_ptr<Checking> checking)
      : SimpleFeed(std::move(types)), checking_(std::move(checking)) {}

  bool waits() const override { return true; }
  size_t prepare() override {
    Partitions& ends = *checking_->ends;
    ends.seal();
    parallel_for(ends.size(), [&](size_t index) {
      ends.for_each_part(index, [&](BatchStore& part) {
        GroupEnds groups(*checking_);
        for (size_t i = 0; i < part.size(); ++i) groups.add(part.take(i));
      });
    });
    return 0;
  }
  void produce(size_t /*index*/, const Emit& /*emit*/) override {}

 private:
  std::shared_ptr<Checking> checking_;
};

}  // namespace

Trailed make_check_order(const Plan& plan, const Node& node) {
  const CheckOrder& check = *node.as<CheckOrder>();
  const std::vector<ColumnId>& available = node.inputs[0]->outputs;
  std::vector<ColumnId> read = check.keys;
  read.push_back(check.column);
  const std::shared_ptr<Checking> checking(
      new Checking{check, plan.field(check.column).name, plan.types(check.keys),
                   positions_of(read, available), positions_of(node.outputs, available)});
  std::vector<DataType> types = checking->key_types;
  types.push_back(to_ordered(Column::empty(plan.field(check.column).type)).type());
  checking->ends.emplace(std::move(types), first_numbers(check.keys.size()));
  return {std::make_shared<CheckOperator>(plan.types(node.outputs), checking),
          std::make_shared<VerdictFeed>(plan.types(node.outputs), checking)};
}

}  // namespace frazil
