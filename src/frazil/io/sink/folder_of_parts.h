// A partitioned write to a local or shared folder, which the tasks of a cluster do together.
//
// Each attempt at a task writes an ordinary partitioned folder of its own, directly within
// scratch(). Only the files of the attempts that the scheduler accepts are renamed and published.
#pragma once

#include "frazil/base/export.h"
#include "frazil/io/sink/staged_folder.h"

namespace frazil {

class FRAZIL_EXPORT FolderOfParts {
 public:
  FolderOfParts(const PartitionBy& partitions, const TargetOptions& options, Schema schema,
                std::string extension, TargetState expected)
      : folder_(partitions, options.storage_options, std::move(schema), std::move(extension),
                std::move(expected)),
        scratch_(folder_.make_scratch()),
        on_published_(options.on_published) {}

  const std::string& scratch() const { return scratch_; }
  // Takes the files in the order of their rows.
  void publish(const std::vector<WrittenFile>& files);

 private:
  StagedFolder folder_;
  std::string scratch_;
  std::function<void(const std::vector<WrittenFile>&)> on_published_;
};

}  // namespace frazil
