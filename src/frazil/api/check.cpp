#include "frazil/api/check.h"

#include "frazil/io/text/bad_lines.h"

namespace frazil {
namespace {

// A check has no path, and its rows' numbers stand for lines. Its tests are numbered as files are.
class RejectRecorder final : public Callback {
 public:
  explicit RejectRecorder(std::shared_ptr<RejectLog> log) : log_(std::move(log)) {}

  Column call(std::span<const Column> arguments) const override {
    const std::string name(arguments[2].string_at(0));
    const ScanFile test{.number = std::hash<std::string>()(name) + serial_};
    for (size_t row = 0; row < arguments[0].size(); ++row) {
      log_->add(test, {.line = arguments[0].values<uint32_t>()[row],
                       .text = std::string(arguments[1].string_at(row)),
                       .reason = name});
    }
    return {};
  }

 private:
  static inline std::atomic<size_t> next_serial{0};

  std::shared_ptr<RejectLog> log_;
  size_t serial_ = next_serial++;
};

}  // namespace

Options CheckOptions::to_step(const ExprList& predicates) const {
  Options step{{"exprs", predicates.nodes()}, {"on_fail", on_fail}};
  if (rejects)
    step.set("rejects",
             std::shared_ptr<const Callback>(std::make_shared<RejectRecorder>(rejects->log())));
  return step;
}

}  // namespace frazil
