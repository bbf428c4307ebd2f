// For formats that encode many rows at once: cuts rows into groups as they arrive. Whichever job
// completes a group encodes it, beside the jobs that encode others, and groups are written in their
// order.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "frazil/io/sink/file_sink.h"

namespace frazil {

class GroupWriter : public SinkWriter {
 public:
  Job accept(Batch batch) final;
  void finish() final;

 protected:
  // Puts an encoded group in the file. Called one at a time.
  using Write = std::function<void()>;

  explicit GroupWriter(std::optional<size_t> group_rows);

 private:
  struct Group {
    size_t number = 0;
    size_t rows = 0;
    std::deque<Batch> batches;  // Jobs fill its elements while accept() adds more.
    std::atomic<size_t> bytes = 0;
    std::atomic<size_t> steps_left = 1;  // One for each batch, and one for closing the group.
  };
  struct Step {
    std::shared_ptr<Group> group;
    Batch* batch = nullptr;  // None for closing the group.
  };

  // Of compact batches. Called on many threads at once.
  virtual Write encode(std::vector<Batch> batches) = 0;
  virtual void write_end() = 0;

  void run(const Step& step);

  size_t group_rows_;
  size_t group_bytes_;
  std::shared_ptr<Group> open_;
  size_t groups_opened_ = 0;

  std::mutex mutex_;
  size_t next_to_write_ = 0;
  std::map<size_t, Write> waiting_;
};

}  // namespace frazil
