// What the sinks of all formats share: opening the target, and publishing it.
#pragma once

#include "frazil/base/export.h"
#include "frazil/fs/output_file.h"
#include "frazil/io/sink/target_state.h"
#include "frazil/plan/sink.h"

namespace frazil {

class OutputFormat {
 public:
  virtual ~OutputFormat() = default;

  virtual std::string extension() const = 0;  // ".csv.gz"
  // Throws if a file of this format should not have this name.
  virtual void check_path(const std::string& /*path*/) const {}
  // Throws if the format cannot hold the schema. The writer's finish() ends the file, which
  // outlives the writer, and does not publish it.
  virtual std::unique_ptr<SinkWriter> open(OutputFile& file, const Schema& schema) const = 0;
};

// For a PartitionBy, rows with equal keys must arrive together. With `expected`, the write fails if
// what it would replace has changed.
FRAZIL_EXPORT std::shared_ptr<const Sink> file_sink(Target target,
                                                    std::shared_ptr<const OutputFormat> format,
                                                    TargetState expected = {});
// For a lazy sink whose query reads its target. It notes the target's state anew on each run.
std::shared_ptr<const Sink> rewriting_file_sink(Target target,
                                                std::shared_ptr<const OutputFormat> format);

// The bytes that a flat column's rows take. Unlike Column::byte_size, this leaves out what a slice
// shares with other rows.
size_t own_bytes(const Column& column);

}  // namespace frazil
