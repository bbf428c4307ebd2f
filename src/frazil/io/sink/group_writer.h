// The base for formats that encode many rows at once, as Parquet does row groups. It cuts rows into
// groups as they arrive. The job that completes a group encodes it, in parallel with other jobs,
// and the groups are written in order.
#pragma once

#include <atomic>
#include <deque>

#include "frazil/io/sink/file_sink.h"
#include "frazil/io/sink/write_queue.h"

namespace frazil {

class GroupWriter : public SinkWriter {
 public:
  Job accept(Batch batch) final;
  void finish() final;

 protected:
  using Write = WriteQueue::Write;

  explicit GroupWriter(std::optional<size_t> group_rows);

 private:
  struct Group {
    size_t number = 0;
    size_t rows = 0;
    size_t bytes = 0;
    std::deque<Batch> batches;           // Jobs fill its elements while accept() adds more.
    std::atomic<size_t> steps_left = 1;  // One for each batch, and one for closing the group.
  };
  struct Step {
    std::shared_ptr<Group> group;
    Batch* batch = nullptr;  // None for closing the group.
  };

  // Encodes one group, whose batches are compact. Called on many threads at once.
  virtual Write encode(std::vector<Batch> batches) = 0;
  virtual void write_end() = 0;

  void run(const Step& step);

  size_t group_rows_;
  size_t group_bytes_;
  std::shared_ptr<Group> open_;
  size_t groups_opened_ = 0;
  WriteQueue queue_;
};

}  // namespace frazil
