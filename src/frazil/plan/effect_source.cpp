#include "frazil/plan/effect_source.h"

namespace frazil {
namespace {

class EffectReader final : public MorselReader {
 public:
  explicit EffectReader(std::function<void()> action) : action_(std::move(action)) {}

  size_t advance(size_t /*max_rows*/) override {
    if (action_) std::exchange(action_, nullptr)();
    return 0;
  }
  Column read(size_t /*column*/, const Indices* /*rows*/) override { return {}; }

 private:
  std::function<void()> action_;
};

class EffectDataset final : public Dataset {
 public:
  explicit EffectDataset(std::function<void()> action) : action_(std::move(action)) {}

  const Schema& schema() const override { return schema_; }
  size_t morsel_count() const override { return 1; }
  std::optional<size_t> morsel_rows(size_t /*morsel*/) const override { return std::nullopt; }
  size_t estimated_rows() const override { return 0; }
  std::unique_ptr<MorselReader> open(size_t /*morsel*/,
                                     std::span<const size_t> /*columns*/) const override {
    return std::make_unique<EffectReader>(action_);
  }

 private:
  Schema schema_;
  std::function<void()> action_;
};

class EffectSource final : public Source {
 public:
  EffectSource(std::string description, std::function<void()> action)
      : description_(std::move(description)), action_(std::move(action)) {}

  std::shared_ptr<const Dataset> open() const override {
    return std::make_shared<EffectDataset>(action_);
  }
  std::string describe() const override { return description_; }

 private:
  std::string description_;
  std::function<void()> action_;
};

}  // namespace

std::shared_ptr<const Source> effect_source(std::string description, std::function<void()> action) {
  return std::make_shared<EffectSource>(std::move(description), std::move(action));
}

}  // namespace frazil
