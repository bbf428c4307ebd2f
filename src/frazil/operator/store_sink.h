// Ends a pipeline by keeping its rows, in order.
#pragma once

#include "frazil/runtime/operator.h"
#include "frazil/store/batch_store.h"

namespace frazil {

class StoreSink : public Operator {
 public:
  explicit StoreSink(std::shared_ptr<BatchStore> store) : store_(std::move(store)) {}

  std::unique_ptr<LocalOperator> make_local() override;
  void finish() override { store_->seal(); }

 private:
  std::shared_ptr<BatchStore> store_;
};

}  // namespace frazil
