// For work that may run outside a query, such as finding files: it can take long, so the host's
// Ctrl-C must be able to stop it too.
#pragma once

#include <optional>

#include "frazil/context/host_interrupt.h"
#include "frazil/context/query_context.h"

namespace frazil {

class PlanningScope {
 public:
  PlanningScope() {
    if (QueryContext::current() != nullptr) return;
    scope_.emplace(
        context_.emplace(QueryContext::Request{.check_interrupt = host_interrupt_check()}));
  }

 private:
  std::optional<QueryContext> context_;
  std::optional<QueryContext::Scope> scope_;
};

}  // namespace frazil
