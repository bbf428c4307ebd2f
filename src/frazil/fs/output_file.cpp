#include "frazil/fs/output_file.h"

#include <utility>

namespace frazil {
namespace {

class StreamOutput final : public OutputFile {
 public:
  explicit StreamOutput(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void publish() override {}

 private:
  void append(std::string_view bytes) override { write_(bytes); }

  std::function<void(std::string_view)> write_;
};

}  // namespace

std::unique_ptr<OutputFile> stream_output(std::function<void(std::string_view)> write) {
  return std::make_unique<StreamOutput>(std::move(write));
}

}  // namespace frazil
