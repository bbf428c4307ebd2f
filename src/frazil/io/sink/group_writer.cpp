#include "frazil/io/sink/group_writer.h"

#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"

namespace frazil {
namespace {

// Unless the user gives a size, a group is one morsel for a later scan, or less if its rows are
// wide. About three fit in the write queue.
constexpr size_t kGroupRows = size_t{128} << 10;
constexpr size_t kGroupBytes = size_t{64} << 20;
constexpr size_t kGroupsInRoom = 24;
// The header and padding of a column in a batch, which count where batches are wide and short.
constexpr size_t kColumnOverhead = 256;

}  // namespace

GroupWriter::GroupWriter(std::optional<size_t> group_rows)
    : group_rows_(group_rows.value_or(kGroupRows)),
      group_bytes_(group_rows ? SIZE_MAX : std::min(kGroupBytes, room_for_sink() / kGroupsInRoom)) {
}

SinkWriter::Job GroupWriter::accept(Batch batch) {
  queue_.wait_for_room();
  const size_t row_bytes = expanded_bytes(batch, kGroupBytes) / std::max<size_t>(batch.rows, 1) + 1;
  std::vector<Step> steps;
  for (size_t done = 0; done < batch.rows;) {
    if (!open_) {
      open_ = std::make_shared<Group>();
      open_->number = groups_opened_++;
    }
    const size_t fitting = (group_bytes_ - open_->bytes) / row_bytes;
    const size_t rows =
        std::min({batch.rows - done, group_rows_ - open_->rows, std::max<size_t>(fitting, 1)});
    steps.push_back({open_, &open_->batches.emplace_back(batch.slice(done, rows))});
    ++open_->steps_left;
    open_->rows += rows;
    open_->bytes += rows * row_bytes + batch.columns.size() * kColumnOverhead;
    done += rows;
    if (open_->rows == group_rows_ || open_->bytes + row_bytes > group_bytes_) {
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
  if (step.batch != nullptr) *step.batch = compacted(std::move(*step.batch));
  if (--group.steps_left > 0) return;
  queue_.add(group.number, group.bytes, [&] {
    return encode({std::make_move_iterator(group.batches.begin()),
                   std::make_move_iterator(group.batches.end())});
  });
}

}  // namespace frazil
