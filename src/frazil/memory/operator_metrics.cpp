#include "frazil/memory/operator_metrics.h"

#include <utility>

#include "frazil/memory/query_context.h"

namespace frazil {
namespace {

thread_local OperatorMetrics* working = nullptr;

template <typename T>
void raise_to(std::atomic<T>& held, T value) {
  for (T seen = held; seen < value && !held.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace

OperatorMetrics::Scope::Scope(OperatorMetrics* metrics) : outer_(std::exchange(working, metrics)) {
  if (metrics == nullptr) return;
  Clock::rep never = 0;
  metrics->start.compare_exchange_strong(never, Clock::now().time_since_epoch().count());
  if (const QueryContext* context = QueryContext::current())
    metrics->note_memory(context->held_bytes());
}

OperatorMetrics::Scope::~Scope() {
  if (OperatorMetrics* own = std::exchange(working, outer_))
    raise_to(own->end, Clock::now().time_since_epoch().count());
}

OperatorMetrics* OperatorMetrics::current() { return working; }

void OperatorMetrics::note_memory(size_t query_bytes) { raise_to(peak_bytes, query_bytes); }

}  // namespace frazil
