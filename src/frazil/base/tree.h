// Walking and destroying trees without recursion: users build them in loops, thousands deep.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace frazil {

// Computes `visit(node, results of its children)` from the leaves up and returns the root's result.
// `children(node)` gives a span of pointers. A node with several parents is visited once, as is
// one that `results` already holds from an earlier call.
template <typename Result, typename Pointer, typename Children, typename Visit>
Result fold_tree(const Pointer& root, const Children& children, const Visit& visit,
                 std::unordered_map<const void*, Result>& results) {
  struct Frame {
    const Pointer* node;
    std::span<const Pointer> children;
    std::vector<Result> done;
  };
  if (const auto known = results.find(&*root); known != results.end()) return known->second;
  std::vector<Frame> stack;
  stack.push_back({&root, children(root), {}});
  while (true) {
    Frame& top = stack.back();
    if (top.done.size() < top.children.size()) {
      const Pointer& child = top.children[top.done.size()];
      if (const auto known = results.find(&*child); known != results.end()) {
        top.done.push_back(known->second);
      } else {
        stack.push_back({&child, children(child), {}});
      }
      continue;
    }
    Result result = visit(*top.node, std::move(top.done));
    results.emplace(&**top.node, result);
    stack.pop_back();
    if (stack.empty()) return result;
    stack.back().done.push_back(std::move(result));
  }
}

template <typename Result, typename Pointer, typename Children, typename Visit>
Result fold_tree(const Pointer& root, const Children& children, const Visit& visit) {
  std::unordered_map<const void*, Result> results;
  return fold_tree<Result>(root, children, visit, results);
}

// Call from a node's destructor with its children. The outermost call frees all descendants in a
// loop.
template <typename Pointer>
void release_children(std::vector<Pointer>& children) noexcept {
  static thread_local std::vector<Pointer>* waiting = nullptr;
  if (waiting != nullptr) {
    try {
      for (Pointer& child : children) waiting->push_back(std::move(child));
    } catch (const std::bad_alloc&) {
      children.clear();
    }
    return;
  }
  waiting = &children;
  while (!children.empty()) {
    const Pointer last = std::move(children.back());
    children.pop_back();
  }
  waiting = nullptr;
}

}  // namespace frazil
