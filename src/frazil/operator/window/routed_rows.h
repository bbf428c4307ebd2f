// Rows that are sent to numbered stores, each of which is then worked on alone.
#pragma once

#include <deque>
#include <vector>

#include "frazil/store/batch_store.h"

namespace frazil {

class RoutedRows {
 public:
  // Collects one thread's rows, so that each store gets a piece of a useful size. They arrive in
  // the order in which they were added.
  class Writer {
   public:
    explicit Writer(RoutedRows& routed) : routed_(routed) {}

    // `targets` has the number of a store for each row.
    void add(Batch rows, std::span<const uint32_t> targets);
    void flush();

   private:
    RoutedRows& routed_;
    std::vector<Batch> pending_;
    Vector<uint32_t> targets_;
    size_t bytes_ = 0;
  };

  RoutedRows(const std::vector<DataType>& types, size_t count);

  bool is_empty(size_t target) const { return stores_[target].rows() == 0; }
  // Once all of its rows have arrived: empties a store, a batch at a time.
  void drain(size_t target, const std::function<void(const Batch&)>& visit);

 private:
  std::deque<BatchStore> stores_;
};

}  // namespace frazil
