#include "frazil/io/sink/group_writer.h"

#include "frazil/column/gather.h"
#include "frazil/context/settings.h"

namespace frazil {
namespace {

// Unless the user gives a size, a group is one morsel for a later scan, or less if its rows are
// wide: each thread may hold a group or two.
constexpr size_t kGroupRows = size_t{128} << 10;
constexpr size_t kGroupBytes = size_t{64} << 20;
constexpr size_t kGroupsPerThreadInBudget = 16;

}  // namespace

GroupWriter::GroupWriter(std::optional<size_t> group_rows)
    : group_rows_(group_rows.value_or(kGroupRows)),
      group_bytes_(group_rows
                       ? SIZE_MAX
                       : std::min(kGroupBytes, settings().memory_limit / kGroupsPerThreadInBudget /
                                                   settings().threads)) {}

SinkWriter::Job GroupWriter::accept(Batch batch) {
  std::vector<Step> steps;
  for (size_t done = 0; done < batch.rows;) {
    if (!open_) {
      open_ = std::make_shared<Group>();
      open_->number = groups_opened_++;
    }
    const size_t rows = std::min(batch.rows - done, group_rows_ - open_->rows);
    steps.push_back({open_, &open_->batches.emplace_back(batch.slice(done, rows))});
    ++open_->steps_left;
    open_->rows += rows;
    done += rows;
    if (open_->rows == group_rows_ || open_->bytes >= group_bytes_) {
      steps.push_back({std::exchange(open_, nullptr)});
    }
  }
  return [this, steps = std::move(steps)] {
    for (const Step& step : steps) run(step);
  };
}

void GroupWriter::finish() {
  if (open_) run({std::exchange(open_, nullptr)});
  write_end();
}

void GroupWriter::run(const Step& step) {
  Group& group = *step.group;
  if (step.batch != nullptr) {
    for (Column& column : step.batch->columns) {
      column = compact(column);
      group.bytes += own_bytes(column);
    }
  }
  if (--group.steps_left > 0) return;
  Write write = encode({std::make_move_iterator(group.batches.begin()),
                        std::make_move_iterator(group.batches.end())});
  const std::scoped_lock lock(mutex_);
  waiting_[group.number] = std::move(write);
  while (auto next = waiting_.extract(next_to_write_)) {
    next.mapped()();
    ++next_to_write_;
  }
}

}  // namespace frazil
