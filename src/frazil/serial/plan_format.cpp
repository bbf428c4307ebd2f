#include "frazil/serial/plan_format.h"

#include <bit>

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/io/file_scan.h"
#include "frazil/plan/table_source.h"
#include "frazil/serial/bytes.h"

namespace frazil {
namespace {

enum class PlanContent : uint32_t { Query, Expression };  // NOLINT(performance-enum-size)
enum class PlanRecord : uint8_t { Expression, Step, Function };

constexpr std::array<char, 8> kPlanMagic{'F', 'R', 'A', 'Z', 'I', 'L', 'P', 'L'};

struct PlanHeader {
  std::array<char, 8> magic = kPlanMagic;
  uint32_t version = kPlanFormatVersion;
  PlanContent content = PlanContent::Query;
  uint64_t size = 0;
  uint64_t checksum = 0;
};

// Of lists and expressions within options, which are walked recursively.
constexpr size_t kMaxOptionDepth = 256;

// Each round is one-to-one, so any change to one word changes the result.
uint64_t plan_checksum(const Buffer& bytes) {
  uint64_t sum = 0;
  const auto add = [&](uint64_t word) { sum = std::rotl((sum ^ word) * 0x9e3779b97f4a7c15, 29); };
  size_t at = sizeof(PlanHeader);
  for (; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t))
    add(load<uint64_t>(bytes.data() + at));
  for (; at < bytes.size(); ++at) add(bytes.data()[at]);
  return sum;
}

class PlanWriter {
 public:
  explicit PlanWriter(const Host& host) : host_(host) {}

  size_t add(const ExprPtr& root, size_t depth = 0) {
    const auto write = [&](const ExprPtr& node, const std::vector<size_t>& arguments) {
      write_node(PlanRecord::Expression, node->name, arguments, node->options, depth);
      return expressions_.size();
    };
    return fold_tree<size_t>(root, arguments_of, write, expressions_);
  }

  void add(const StepPtr& query) {
    size_t count = 0;
    fold_tree<size_t>(
        query, [](const StepPtr& step) { return std::span(step->inputs); },
        [&](const StepPtr& step, const std::vector<size_t>& inputs) {
          write_node(PlanRecord::Step, step->name, inputs,
                     step->source ? public_recipe(*step->source) : step->options, 0);
          out_.write_text(step->location.file ? *step->location.file : "");
          out_.write_number(step->location.line);
          return count++;
        });
  }

  Buffer finish(PlanContent content) {
    Buffer bytes = out_.finish(sizeof(PlanHeader));
    store(bytes.data(), PlanHeader{.content = content});
    seal_plan(bytes);
    return bytes;
  }

 private:
  const Options& public_recipe(const Source& source) {
    Options& recipe = recipes_.emplace_back(source.recipe());
    if (const StorageOptions all = take_secrets(recipe); !all.empty()) {
      recipe.set("withheld", host_.withhold(all));
    }
    return recipe;
  }

  void write_node(PlanRecord kind, const std::string& name, const std::vector<size_t>& children,
                  const Options& options, size_t depth) {
    for (const auto& [option, value] : options) add_referred(value, depth + 1);
    out_.write_number(static_cast<uint64_t>(kind));
    out_.write_text(name);
    out_.write_number(children.size());
    for (const size_t child : children) out_.write_number(child);
    out_.write_number(std::ranges::distance(options));
    for (const auto& [option, value] : options) {
      out_.write_text(option);
      write_value(value);
    }
  }

  void add_referred(const Option& option, size_t depth) {
    if (depth > kMaxOptionDepth) {
      fail<InvalidOperationError>("cannot serialise options nested more than {} deep",
                                  kMaxOptionDepth);
    }
    if (const auto* expression = std::get_if<ExprPtr>(&option.value())) add(*expression, depth);
    if (const auto* items = std::get_if<Option::List>(&option.value())) {
      for (const Option& item : *items) add_referred(item, depth + 1);
    }
    const auto* function = std::get_if<std::shared_ptr<const Callback>>(&option.value());
    if (function != nullptr && functions_.emplace(function->get(), functions_.size()).second) {
      out_.write_number(static_cast<uint64_t>(PlanRecord::Function));
      out_.write_text(host_.save(**function));
    }
  }

  void write_value(const Option& option) {
    out_.write_number(option.value().index());
    const auto write = [&]<typename T>(const T& value) {
      if constexpr (std::is_same_v<T, double>) {
        out_.write_number(std::bit_cast<uint64_t>(value));
      } else if constexpr (std::is_integral_v<T>) {
        out_.write_number(value);
      } else if constexpr (std::is_same_v<T, std::string>) {
        out_.write_text(value);
      } else if constexpr (std::is_same_v<T, DataType>) {
        out_.write_type(value);
      } else if constexpr (std::is_same_v<T, Column>) {
        out_.write_type(value.type());
        out_.write_number(value.size());
        out_.write_column(value);
      } else if constexpr (std::is_same_v<T, ExprPtr>) {
        out_.write_number(expressions_.at(value.get()));
      } else if constexpr (std::is_same_v<T, Option::List>) {
        out_.write_number(value.size());
        for (const Option& item : value) write_value(item);
      } else if constexpr (!std::is_same_v<T, std::monostate>) {
        out_.write_number(functions_.at(value.get()));
      }
    };
    std::visit(write, option.value());
  }

  const Host& host_;
  SerialWriter out_{Reach::Storage};
  std::unordered_map<const void*, size_t> expressions_;
  std::unordered_map<const void*, size_t> functions_;
  std::vector<Options> recipes_;  // Keeps the addresses above from being reused.
};

Buffer checked_body(const Buffer& bytes, PlanContent content) {
  const auto header =
      bytes.size() >= sizeof(PlanHeader) ? load<PlanHeader>(bytes.data()) : PlanHeader{.magic = {}};
  if (header.magic != kPlanMagic) fail<ComputeError>("these bytes were not serialised by frazil");
  if (header.version > kPlanFormatVersion) {
    fail<ComputeError>(
        "a newer frazil serialised this, in version {} of the format; this one reads up to {}",
        header.version, kPlanFormatVersion);
  }
  require_intact(header.version > 0 && header.size == bytes.size() - sizeof(PlanHeader) &&
                 header.checksum == plan_checksum(bytes));
  if (header.content != content) {
    fail<ComputeError>("these bytes do not hold {}",
                       content == PlanContent::Query ? "a query" : "an expression");
  }
  return bytes.slice(sizeof(PlanHeader), header.size);
}

// Resolvers take the number of their inputs for granted.
bool takes_inputs(const std::string& step, size_t count) {
  if (step == "concat" || step == "merge_sorted" || step == "sql") return count >= 1;
  return step != "results" && count == (step == "scan" ? 0 : step.starts_with("join") ? 2 : 1);
}

class PlanReader {
 public:
  PlanReader(const Buffer& bytes, PlanContent content, const Host& host)
      : host_(host), in_(checked_body(bytes, content), Reach::Storage) {
    while (!in_.is_at_end()) {
      switch (static_cast<PlanRecord>(in_.read_number_below(3))) {
        case PlanRecord::Expression: read_expression(); break;
        case PlanRecord::Step: read_step(); break;
        case PlanRecord::Function: functions_.push_back(host_.load(in_.read_text()));
      }
    }
    require_intact(content == PlanContent::Query ? !steps_.empty() : !expressions_.empty());
  }

  StepPtr query() const { return steps_.back(); }
  ExprPtr expression() const { return expressions_.back(); }

 private:
  void read_expression() {
    std::string name = in_.read_text();
    option_depth_ = 0;
    std::vector<ExprPtr> arguments(in_.read_count());
    for (ExprPtr& argument : arguments) argument = read_reference(0);
    expressions_.push_back(make_expr(std::move(name), std::move(arguments), read_options()));
    option_depths_.push_back(option_depth_);
  }

  void read_step() {
    const std::string name = in_.read_text();
    std::vector<StepPtr> inputs(in_.read_count());
    require_intact(takes_inputs(name, inputs.size()));
    for (StepPtr& input : inputs) input = steps_[in_.read_number_below(steps_.size())];
    const Options options = read_options();
    auto step = std::make_shared<Step>(
        *(inputs.empty() ? make_scan(host_.source(options)) : make_step(name, inputs, options)));
    std::string file = in_.read_text();
    step->location = {file.empty() ? nullptr : std::make_shared<const std::string>(std::move(file)),
                      static_cast<int>(in_.read_number())};
    steps_.push_back(std::move(step));
  }

  ExprPtr read_reference(size_t depth) {
    const size_t number = in_.read_number_below(expressions_.size());
    option_depth_ = std::max(option_depth_, depth + option_depths_[number]);
    require_intact(option_depth_ <= kMaxOptionDepth);
    return expressions_[number];
  }

  Options read_options() {
    Options options;
    for (size_t left = in_.read_count(); left > 0; --left) {
      std::string name = in_.read_text();
      options.set(std::move(name), read_value(1));
    }
    return options;
  }

  Option read_value(size_t depth) {
    require_intact(depth <= kMaxOptionDepth);
    switch (in_.read_number_below(std::variant_size_v<Option::Value>)) {
      case 0: return {};
      case 1: return in_.read_number() != 0;
      case 2: return static_cast<int64_t>(in_.read_number());
      case 3: return std::bit_cast<double>(in_.read_number());
      case 4: return in_.read_text();
      case 5: return in_.read_type();
      case 6: {
        const DataType type = in_.read_type();
        const size_t rows = in_.read_number();
        return in_.read_column().decode(type, rows);
      }
      case 7: return read_reference(depth);
      case 8: return functions_[in_.read_number_below(functions_.size())];
      default: {
        Option::List items;
        for (size_t left = in_.read_count(); left > 0; --left)
          items.push_back(read_value(depth + 1));
        return items;
      }
    }
  }

  const Host& host_;
  SerialReader in_;
  std::vector<ExprPtr> expressions_;
  std::vector<size_t> option_depths_;  // For each expression, and for the one being read.
  size_t option_depth_ = 0;
  std::vector<StepPtr> steps_;
  std::vector<std::shared_ptr<const Callback>> functions_;
};

}  // namespace

std::string Host::save(const Callback& /*function*/) const {
  fail<InvalidOperationError>("cannot serialise a C++ function, or the `rejects` of a check");
}

std::shared_ptr<const Callback> Host::load(const std::string& /*saved*/) const {
  fail<InvalidOperationError>("this plan holds a Python function, which only Python can load");
}

std::shared_ptr<const Source> Host::source(const Options& recipe) const {
  if (!recipe.has("format")) return table_source(table_from_recipe(recipe));
  std::optional<int64_t> withheld;
  if (recipe.has("withheld")) withheld = recipe.get<int64_t>("withheld");
  return file_scan_source(recipe, supply(withheld));
}

void seal_plan(const Buffer& bytes) {
  if (bytes.size() < sizeof(PlanHeader)) return;
  auto header = load<PlanHeader>(bytes.data());
  header.size = bytes.size() - sizeof(PlanHeader);
  header.checksum = plan_checksum(bytes);
  store(bytes.data(), header);
}

Buffer serialize_query(const StepPtr& query, const Host& host) {
  PlanWriter writer(host);
  writer.add(query);
  return writer.finish(PlanContent::Query);
}

Buffer serialize_expression(const ExprPtr& expression, const Host& host) {
  PlanWriter writer(host);
  writer.add(expression);
  return writer.finish(PlanContent::Expression);
}

StepPtr deserialize_query(const Buffer& bytes, const Host& host) {
  return PlanReader(bytes, PlanContent::Query, host).query();
}

ExprPtr deserialize_expression(const Buffer& bytes, const Host& host) {
  return PlanReader(bytes, PlanContent::Expression, host).expression();
}

}  // namespace frazil
