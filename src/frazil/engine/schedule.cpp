#include "frazil/engine/schedule.h"

#include <cmath>

#include "frazil/base/check.h"
#include "frazil/context/settings.h"
#include "frazil/operator/operators.h"
#include "frazil/plan/explain.h"
#include "frazil/runtime/pipeline.h"

namespace frazil {
namespace {

// Operators call each other, so a longer chain goes through a store to spare the stack.
constexpr size_t kMaxPipelineDepth = 128;

// Of the work on the rows that go into a blocking operator, about this much again is needed to get
// them out.
constexpr double kOutputWork = 0.4;

// The second input of a Recursion is built anew for each round.
size_t built_inputs(const Node& node) {
  return node.as<Recursion>() != nullptr ? 1 : node.inputs.size();
}

struct Task {
  Pipeline pipeline;
  // These run first, last to first: so a join's build side is ready, with its runtime filters,
  // before anything below its probing side starts.
  std::vector<Task*> before;
  JoinChain chain;
  bool is_done = false;
  // For messages: the blocking operators, if any, that it starts from and ends in.
  const Node* from = nullptr;
  const Node* into = nullptr;
  double work = 0;  // In rows read, for the query's progress.
};

// One run of a plan: it owns the operators and the runtime filters.
class Scheduler {
 public:
  Scheduler(const Plan& plan, RuntimeFilters filters, PlanMetrics* metrics)
      : plan_(plan), filters_(std::move(filters)), metrics_(metrics) {}

  void run(std::vector<std::shared_ptr<Operator>> sinks, const char* sink_name) {
    for (size_t number = 0; number < plan_.shared_count(); ++number) {
      const Node* root = plan_.shared(number).root;
      const auto store = std::make_shared<BatchStore>(plan_.types(root->outputs));
      shared_.emplace_back(close(build_tree(*root), make_store_sink(store), root), store);
    }
    const auto* results = plan_.root->as<Results>();
    std::vector<Task*> pending;
    for (size_t i = sinks.size(); i-- > 0;) {
      const Node& root = results != nullptr ? *plan_.root->inputs[i] : *plan_.root;
      pending.push_back(build_result(
          root, (results != nullptr ? results->scopes[i] : plan_.result).ids, std::move(sinks[i])));
    }
    // Each store is freed with its last reader. A recursion makes its readers as it goes.
    if (!plan_.may_have<Recursion>()) shared_.clear();
    run_tasks(std::move(pending), sink_name);
  }

  Task* build_result(const Node& root, const std::vector<ColumnId>& columns,
                     std::shared_ptr<Operator> sink) {
    Task result = build_tree(root);
    project(result, root.outputs, columns);
    return close(std::move(result), std::move(sink), nullptr);
  }

  void run_tasks(std::vector<Task*> pending, const char* sink_name) {
    while (!pending.empty()) {
      Task& task = *pending.back();
      if (!task.before.empty()) {
        pending.push_back(task.before.back());
        task.before.pop_back();
        continue;
      }
      pending.pop_back();
      if (!std::exchange(task.is_done, true)) run_task(task, sink_name);
    }
  }

 private:
  template <typename Part>
  std::shared_ptr<Part> of(const Node& node, std::shared_ptr<Part> part) {
    part->attribute(node.location, metrics_ != nullptr ? &(*metrics_)[&node] : nullptr);
    return part;
  }

  std::string in_brief(const Node& node) const {
    constexpr size_t kLongestDescription = 160;
    const std::string text = describe(plan_, node);
    const size_t end = text.find(' ', kLongestDescription);
    return end == std::string::npos ? text : text.substr(0, end) + " ...";
  }

  void run_task(Task& task, const char* sink_name) {
    const double from = work_done_ / total_work_;
    work_done_ += task.work;
    try {
      task.pipeline.run(from, work_done_ / total_work_);
      // The sink may need memory to finish, so the join tables and stores before it are freed
      // first.
      const std::shared_ptr<Operator> sink = task.pipeline.sink();
      task.pipeline = {};
      sink->complete();
    } catch (const MemoryLimitError& error) {
      const std::string message = fmt::format(
          "out of memory in {}{}: {}", task.from != nullptr ? in_brief(*task.from) + " and " : "",
          task.into != nullptr ? in_brief(*task.into) : sink_name,
          error.std::runtime_error::what());
      throw placed(MemoryLimitError(message), error.context().location);
    }
  }

  Task build_tree(const Node& root) {
    const std::vector<const Node*> nodes = nodes_of(root, built_inputs);
    std::vector<Task> open;  // A node's inputs are the last of these, right to left.
    for (size_t i = nodes.size(); i-- > 0;) {
      const Node& node = *nodes[i];
      std::vector<Task> inputs;
      for (size_t input = 0; input < built_inputs(node); ++input) {
        inputs.push_back(std::move(open.back()));
        open.pop_back();
      }
      open.push_back(build_node(node, inputs));
      if (node.as<Join>() == nullptr && node.as<Filter>() == nullptr &&
          node.as<Compute>() == nullptr && node.as<Check>() == nullptr) {
        open.back().chain.is_interrupted = true;
      }
      if (open.back().pipeline.depth() < kMaxPipelineDepth) continue;
      const auto store = std::make_shared<BatchStore>(plan_.types(node.outputs));
      open.back() = block(std::move(open.back()), {make_store_sink(store), make_store_feed(store)},
                          node, /*is_its_own=*/false);
    }
    return std::move(open.back());
  }

  Task build_node(const Node& node, std::vector<Task>& inputs) {
    const auto streaming = [&](auto* make) {
      inputs[0].pipeline.append(of(node, make(plan_, node)));
      return std::move(inputs[0]);
    };
    const auto blocking = [&](auto* make) {
      return block(std::move(inputs[0]), make(plan_, node), node);
    };
    return std::visit(
        Overloaded{
            [&](const Scan&) { return build_scan(node); },
            [&](const Filter&) { return streaming(make_filter); },
            [&](const Check&) { return streaming(make_filter); },
            [&](const Compute&) { return streaming(make_compute); },
            [&](const Slice& slice) {
              if (slice.offset < 0) return blocking(make_slice_from_end);
              if (std::max<size_t>(slice.offset, slice.length) <= settings().batch_rows)
                inputs[0].chain.expect_early_stop();
              return streaming(make_slice);
            },
            [&](const RowIndex&) { return streaming(make_row_index); },
            [&](const RowOrder& order) {
              return streaming(order.first ? make_row_index : make_row_order);
            },
            [&](const Explode&) { return streaming(make_explode); },
            [&](const CheckOrder&) {
              Trailed check = make_check_order(plan_, node);
              inputs[0].pipeline.append(of(node, std::move(check.passing)));
              inputs[0].pipeline.add_feed(of(node, std::move(check.trailer)));
              return std::move(inputs[0]);
            },
            [&](const Sort&) { return blocking(make_sort); },
            [&](const Aggregate& groups) {
              return blocking(groups.is_streaming() ? make_hash_aggregate : make_segment_aggregate);
            },
            [&](const Window&) { return blocking(make_window); },
            [&](const WholeColumns&) { return blocking(make_whole_columns); },
            [&](const Join& join) {
              JoinChain& chain = inputs[join.builds_left ? 1 : 0].chain;
              return build_join(node, inputs, make_join(plan_, node, filters_, chain),
                                join.builds_left ? 0 : 1);
            },
            [&](const AsOfJoin&) {
              return build_join(node, inputs, make_as_of_join(plan_, node), 1);
            },
            [&](const Results&) -> Task { FRAZIL_UNREACHABLE(); },
            [&](const Union&) { return build_union(node, inputs); },
            [&](const Recursion&) { return build_recursion(node, std::move(inputs[0])); },
            [&](const Zip&) { return build_zip(node, inputs); },
        },
        node.operation);
  }

  Task build_scan(const Node& node) {
    Task task;
    StorePtr store;
    if (const SharedPlan* shared = node.as<Scan>()->shared) {
      task.before.push_back(shared_[shared->number].first);
      store = shared_[shared->number].second;
    } else if (const auto& recursion = node.as<Scan>()->round_of) {
      store = rounds_.at(*recursion);
    }
    task.work = !task.before.empty()
                    ? task.before[0]->work * kOutputWork
                    : static_cast<double>(node.as<Scan>()->dataset->estimated_rows());
    task.pipeline.add_feed(of(node, make_scan_feed(plan_, node, store, filters_)));
    return task;
  }

  Task build_join(const Node& node, std::vector<Task>& inputs, JoinOperators join,
                  size_t build_side) {
    Task& probe = inputs[1 - build_side];
    probe.before.push_back(
        close(std::move(inputs[build_side]), of(node, std::move(join.build)), &node));
    probe.pipeline.append(of(node, std::move(join.probe)));
    probe.pipeline.add_feed(of(node, std::move(join.rest)));
    return std::move(probe);
  }

  Task build_union(const Node& node, std::vector<Task>& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      project(inputs[i], node.inputs[i]->outputs, node.as<Union>()->sources[i]);
      if (i == 0) continue;
      inputs[0].work += inputs[i].work;
      inputs[0].pipeline.add_all(std::move(inputs[i].pipeline));
      std::ranges::copy(inputs[i].before, std::back_inserter(inputs[0].before));
    }
    // A union has no operator of its own to count its rows.
    if (metrics_ != nullptr)
      inputs[0].pipeline.append(of(node, make_projection(plan_, node.outputs, node.outputs)));
    return std::move(inputs[0]);
  }

  Task build_recursion(const Node& node, Task start) {
    const Recursion& recursion = *node.as<Recursion>();
    const auto first_round = std::make_shared<BatchStore>(plan_.types(recursion.ids));
    project(start, node.inputs[0]->outputs, recursion.sources[0]);
    const auto next_round = [this, &node, &recursion](const StorePtr& last) {
      Scheduler round(plan_, RuntimeFilters(plan_.runtime_filter_count), metrics_);
      round.shared_ = shared_;
      round.rounds_ = rounds_;
      round.rounds_[recursion.number] = last;
      round.total_work_ = INFINITY;  // Nobody knows how many rounds remain.
      auto next = std::make_shared<BatchStore>(last->types());
      round.run_tasks(
          {round.build_result(*node.inputs[1], recursion.sources[1], make_store_sink(next))},
          "a recursive query");
      return next;
    };
    return block(
        std::move(start),
        {make_store_sink(first_round), make_recursion(plan_, node, first_round, next_round)}, node);
  }

  Task build_zip(const Node& node, std::vector<Task>& inputs) {
    Task task;
    std::vector<StorePtr> stores;
    for (size_t i = 0; i < inputs.size(); ++i) {
      stores.push_back(std::make_shared<BatchStore>(plan_.types(node.inputs[i]->outputs)));
      task.before.push_back(
          close(std::move(inputs[i]), of(node, make_store_sink(stores.back())), &node));
      task.work += task.before.back()->work * kOutputWork;
    }
    task.pipeline.add_feed(of(node, make_zip(plan_, node, std::move(stores))));
    return task;
  }

  void project(Task& task, const std::vector<ColumnId>& from, const std::vector<ColumnId>& to) {
    if (from != to) task.pipeline.append(make_projection(plan_, from, to));
  }

  Task* close(Task task, std::shared_ptr<Operator> sink, const Node* node) {
    task.into = node;
    task.chain = {};  // It would keep the joins' tables after the pipeline has run.
    total_work_ += task.work;
    task.pipeline.append(std::move(sink));
    return &closed_.emplace_back(std::move(task));
  }

  Task block(Task input, Blocking blocking, const Node& node, bool is_its_own = true) {
    if (is_its_own)
      blocking = {of(node, std::move(blocking.sink)), of(node, std::move(blocking.feed))};
    Task task{.from = &node, .work = input.work * kOutputWork};
    task.before.push_back(close(std::move(input), std::move(blocking.sink), &node));
    task.pipeline.add_feed(std::move(blocking.feed));
    return task;
  }

  const Plan& plan_;
  RuntimeFilters filters_;
  PlanMetrics* metrics_;
  double total_work_ = 1;
  double work_done_ = 0;
  std::deque<Task> closed_;
  std::vector<std::pair<Task*, StorePtr>> shared_;
  std::unordered_map<uint32_t, StorePtr> rounds_;  // The last of each Recursion that is running.
};

}  // namespace

void run_plan(const Plan& plan, std::vector<std::shared_ptr<Operator>> sinks, const char* sink_name,
              PlanMetrics* metrics) {
  Scheduler(plan, RuntimeFilters(plan.runtime_filter_count), metrics)
      .run(std::move(sinks), sink_name);
}

void run_tree(const Plan& plan, const Node& root, const std::vector<ColumnId>& columns,
              RuntimeFilters filters, std::shared_ptr<Operator> sink, const char* sink_name) {
  Scheduler scheduler(plan, std::move(filters), nullptr);
  scheduler.run_tasks({scheduler.build_result(root, columns, std::move(sink))}, sink_name);
}

}  // namespace frazil
