#include "frazil/expr/evaluator.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/expanded_bytes.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/expr/repeated_lists.h"
#include "frazil/function/scalar/float_program.h"
#include "frazil/memory/allowance.h"

namespace frazil {
namespace {

// Running on a base makes a result of its size, which each worker then holds.
constexpr size_t kMaxBaseRows = size_t{1} << 18;
constexpr size_t kBatchesInBaseResult = 4;

Column checked_result(const Bound& call, Column result, size_t rows) {
  if (!result || result.type() != call.type || result.size() != rows) {
    fail<InternalError>("`{}` did not give {} rows of {}", call.name, rows, call.type.to_string());
  }
  return result;
}

// For an error message: the first argument's value in the first row that fails, found by bisection.
// A user's function is not called again.
std::string failing_value(const Bound& call, Elementwise& kernel,
                          std::span<const Column> arguments) {
  const auto varying = std::ranges::find_if_not(call.arguments, &Bound::is_literal);
  if (!call.implementation->fallible || call.has_callback || varying == call.arguments.end())
    return {};
  const Batch all{arguments[0].size(), {arguments.begin(), arguments.end()}};
  const auto fails = [&](size_t first, size_t count) {
    try {
      kernel(all.slice(first, count).columns);
      return false;
    } catch (const Error&) {
      return true;
    }
  };
  size_t first = 0;
  for (size_t count = all.rows; count > 1;) {
    const size_t half = count / 2;
    const bool is_in_front = fails(first, half);
    first += is_in_front ? 0 : half;
    count = is_in_front ? half : count - half;
  }
  return fails(first, 1) ? format_value(arguments[varying - call.arguments.begin()], first,
                                        {.full_floats = true})
                         : "";
}

Column run_kernel(const Bound& call, Elementwise& kernel, std::span<const Column> arguments) {
  try {
    return checked_result(call, kernel(arguments), arguments[0].size());
  } catch (const MemoryLimitError& error) {
    if (arguments[0].size() > 1 || error.is_placed()) throw;
    fail<MemoryLimitError>("for one value of `{}`, {}", call.name,
                           error.std::runtime_error::what());
  } catch (Error& error) {
    if (!error.is_placed())
      blame(error, call,
            error.context().expression.empty() ? failing_value(call, kernel, arguments) : "");
    throw;
  }
}

}  // namespace

Column apply_elementwise(const Bound& call, Elementwise& kernel, std::span<Column> arguments,
                         size_t rows) {
  if (rows == 0) return Column::empty(call.type);
  if (call.has_callback) Allowance::lift();  // A user's function sees each row once.
  if (std::ranges::all_of(arguments, &Column::is_constant)) {
    std::vector<Column> single;
    for (const Column& argument : arguments) {
      single.push_back(single.empty() ? argument.base() : argument.slice(0, 1));
    }
    return Column::constant(
        single.empty() ? checked_result(call, kernel(single), 1) : run_kernel(call, kernel, single),
        rows);
  }
  const auto is_repeating = [](const Column& argument) {
    return argument.is_indexed() && argument.type().is_nested();
  };
  if (!call.has_callback && std::ranges::any_of(arguments, is_repeating)) {
    const auto apply = [&](std::span<Column> part) {
      return apply_elementwise(call, kernel, part, part[0].size());
    };
    if (auto result = apply_list_by_list(arguments, call.type, apply)) return *std::move(result);
  }
  for (Column& argument : arguments) {
    if (argument.is_indexed()) argument = flatten(std::move(argument));
  }
  return run_kernel(call, kernel, arguments);
}

Evaluator::Evaluator(std::span<const ColumnId> inputs, std::span<const BoundPtr> outputs,
                     std::span<const Definition> definitions) {
  std::unordered_map<ColumnId, size_t> positions;
  for (size_t i = 0; i < inputs.size(); ++i) positions.emplace(inputs[i], i);
  std::unordered_map<ColumnId, size_t> column_slots;
  std::unordered_map<const void*, size_t> node_slots;
  Interner interner;
  size_t slots = 0;
  const auto add = [&](const BoundPtr& node, std::vector<size_t> arguments) {
    if (node->is_column()) {
      const auto [known, is_new] = column_slots.emplace(node->column, slots);
      if (!is_new) return known->second;
      FRAZIL_CHECK(positions.contains(node->column));
      inputs_.emplace_back(positions[node->column], slots);
    } else if (node->is_literal()) {
      literals_.emplace_back(Column::constant(node->values, 0), slots);
    } else {
      FRAZIL_CHECK(node->as<Elementwise>() != nullptr);
      instructions_.push_back({node, *node->as<Elementwise>(), std::move(arguments), slots});
    }
    return slots++;
  };
  const auto compile = [&](const BoundPtr& root) {
    if (root->is_column()) return add(root, {});
    return fold_tree<size_t>(interner.intern(root), bound_arguments, add, node_slots);
  };
  for (const auto& [id, value] : definitions) {
    const size_t slot = compile(value);
    column_slots[id] = slot;
  }
  for (const BoundPtr& output : outputs) outputs_.push_back(compile(output));
  slots_.resize(slots);
  fuse_arithmetic();
  mark_last_uses();
}

// A float program whose result only one other reads becomes a part of that.
void Evaluator::fuse_arithmetic() {
  if (instructions_.size() < 2) return;
  std::vector<size_t> readers(slots_.size(), 0);
  for (const size_t slot : outputs_) ++readers[slot];
  for (const Instruction& instruction : instructions_) {
    for (const size_t slot : instruction.arguments) ++readers[slot];
  }
  std::vector<Instruction*> makers(slots_.size(), nullptr);
  for (Instruction& instruction : instructions_) {
    auto* program = instruction.kernel.target<FloatProgram>();
    if (program == nullptr) continue;
    std::vector<size_t>& arguments = instruction.arguments;
    for (size_t i = arguments.size(); i-- > 0;) {
      Instruction* inner = readers[arguments[i]] == 1 ? makers[arguments[i]] : nullptr;
      if (inner == nullptr || !program->take_in(i, *inner->kernel.target<FloatProgram>())) continue;
      arguments.insert(arguments.erase(arguments.begin() + static_cast<ptrdiff_t>(i)),
                       inner->arguments.begin(), inner->arguments.end());
      inner->kernel = nullptr;
    }
    makers[instruction.result] = &instruction;
  }
  std::erase_if(instructions_, [](const Instruction& instruction) { return !instruction.kernel; });
}

// Freeing a value early lets the next one reuse its memory while that is still in cache.
void Evaluator::mark_last_uses() {
  std::vector<bool> needed_later(slots_.size());
  for (const size_t slot : outputs_) needed_later[slot] = true;
  for (const auto& [value, slot] : literals_) needed_later[slot] = true;
  for (size_t i = instructions_.size(); i-- > 0;) {
    for (const size_t slot : instructions_[i].arguments) {
      if (!needed_later[slot]) instructions_[i].last_uses.push_back(slot);
      needed_later[slot] = true;
    }
  }
}

Batch Evaluator::run(const Batch& input) try {
  const size_t rows = input.rows;
  for (const auto& [position, slot] : inputs_) slots_[slot] = {input.columns[position]};
  for (auto& [value, slot] : literals_) {
    if (value.size() != rows) value = Column::constant(value.base(), rows);
    slots_[slot] = {value};
  }
  for (Instruction& instruction : instructions_) {
    Column result = run_on_bases(instruction, rows);
    slots_[instruction.result] = {result ? std::move(result) : run_on_rows(instruction, rows)};
    for (const size_t slot : instruction.last_uses) slots_[slot] = {};
  }
  Batch output{rows, {}};
  output.columns.reserve(outputs_.size());
  for (const size_t index : outputs_) {
    // Strings stay indexed, since later calls can then run on the dictionary.
    const Slot& slot = slots_[index];
    const bool use_flat = slot.flat && slot.flat.type().storage() != Storage::View;
    output.columns.push_back(use_flat ? slot.flat : slot.value);
  }
  for (const size_t index : outputs_) slots_[index] = {};
  return output;
} catch (const OverAllowance&) {
  std::ranges::fill(slots_, Slot());
  arguments_.clear();
  throw;
}

// Runs the call on the dictionaries rather than on the rows. That needs all non-constant arguments
// to share their indices, and pays only once the call has seen as many rows as the dictionaries
// hold. Otherwise the result is empty.
Column Evaluator::run_on_bases(Instruction& instruction, size_t rows) {
  if (instruction.call->implementation->fallible || instruction.call->has_callback) return {};
  const Column* first = nullptr;
  for (const size_t slot : instruction.arguments) {
    const Column& value = slots_[slot].value;
    if (value.is_constant()) continue;
    if (value.is_flat() || value.validity()) return {};
    if (first == nullptr) first = &value;
    if (value.indices().data() != first->indices().data() ||
        value.base().size() != first->base().size()) {
      return {};
    }
  }
  if (first == nullptr || rows == 0 || first->base().size() > kMaxBaseRows) return {};

  BaseResult& remembered = instruction.remembered;
  remembered.bases.resize(instruction.arguments.size());
  for (size_t i = 0; i < instruction.arguments.size(); ++i) {
    const Column& base = slots_[instruction.arguments[i]].value.base();
    if (base.is(remembered.bases[i])) continue;
    remembered.bases[i] = base;
    remembered.rows_seen = 0;
    remembered.result = {};
  }
  remembered.rows_seen += rows;
  const size_t base_rows = first->base().size();
  if (remembered.rows_seen < base_rows) return {};
  if (!remembered.result) {
    std::vector<Column> bases;
    for (const size_t slot : instruction.arguments) {
      const Column& value = slots_[slot].value;
      bases.push_back(value.is_constant() ? Column::constant(value.base(), base_rows)
                                          : value.base());
    }
    try {
      const Allowance allowance(kBatchesInBaseResult * batch_byte_limit());
      remembered.result =
          flatten(apply_elementwise(*instruction.call, instruction.kernel, bases, base_rows));
    } catch (const OverAllowance&) {
      remembered.rows_seen = 0;
      return {};
    }
  }
  return Column::indexed(remembered.result, first->indices());
}

Column Evaluator::run_on_rows(Instruction& instruction, size_t rows) {
  arguments_.clear();
  for (const size_t index : instruction.arguments) {
    Slot& slot = slots_[index];
    if (slot.value.is_indexed() && !slot.flat) slot.flat = flatten(slot.value);
    arguments_.push_back(slot.flat ? slot.flat : slot.value);
  }
  Column result = apply_elementwise(*instruction.call, instruction.kernel, arguments_, rows);
  arguments_.clear();
  return result;
}

}  // namespace frazil
