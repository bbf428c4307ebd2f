#include "frazil/context/operator_metrics.h"

namespace frazil {

OperatorMetrics::Scope::Scope(OperatorMetrics* metrics) : outer_(current()) {
  install(metrics);
  if (metrics == nullptr) return;
  Clock::rep never = 0;
  metrics->start.compare_exchange_strong(never, Clock::now().time_since_epoch().count());
  metrics->note_held_bytes();
}

OperatorMetrics::Scope::~Scope() {
  OperatorMetrics* own = current();
  install(outer_);
  if (own == nullptr) return;
  const Clock::rep now = Clock::now().time_since_epoch().count();
  for (Clock::rep seen = own->end; seen < now && !own->end.compare_exchange_weak(seen, now);) {
  }
}

// Only a Scope installs figures.
OperatorMetrics* OperatorMetrics::current() {
  return static_cast<OperatorMetrics*>(MemoryFigures::current());
}

}  // namespace frazil
