// Tests of the rows as they stream past.
#include "frazil/base/check.h"
#include "frazil/base/error_context.h"
#include "frazil/column/builder.h"
#include "frazil/column/gather.h"
#include "frazil/context/warning.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"
#include "frazil/frontend/frame/shown_rows.h"
#include "frazil/function/registry.h"

namespace frazil {
namespace {

// Beside the columns that a test reads, a message shows the first few, which mostly identify a row.
constexpr size_t kLeadingColumns = 3;

enum class OnFail : uint8_t { Raise, Warn, Drop };

OptionSpec on_fail_option() { return one_of("on_fail", {"raise", "warn", "drop"}); }

OnFail on_fail_of(const DeclaredOptions& options) {
  return static_cast<OnFail>(options.choice("on_fail"));
}

// The arguments are the outcome, the columns to show, and for `rejects` the rows' numbers. It gives
// the rows to keep. `rejects` is called with the offenders' numbers, texts and the test's name.
class Checker {
 public:
  explicit Checker(const Call& call)
      : name_(call.options.get<std::string>("name")),
        columns_(call.options.list<std::string>("columns")),
        on_fail_(on_fail_of(call.options)),
        rejects_(call.options.get_or<std::shared_ptr<const Callback>>("rejects", nullptr)) {
    if (call.type() != Boolean || call.arguments.size() != columns_.size() + (rejects_ ? 2 : 1))
      call.refuse();
  }

  Column operator()(std::span<const Column> arguments) const {
    const Column outcome = flatten(arguments[0]);
    const size_t rows = outcome.size();
    const Bitmap passes = intersect(outcome.bits(), outcome.validity(), rows);
    if (passes.count_set(rows) < rows)
      report(arguments.subspan(1), Indices::of_set_bits(invert(passes, rows), rows));
    return Column::of_bits(rows, on_fail_ == OnFail::Drop ? passes : Bitmap::filled(rows, true));
  }

 private:
  void report(std::span<const Column> columns, const Indices& offenders) const {
    const auto shown = columns.first(columns_.size());
    if (rejects_) {
      ColumnBuilder texts(String);
      for (const uint32_t row : offenders) texts.append_string(show_row(columns_, shown, row));
      rejects_->call(
          std::array{gather(columns.back(), offenders), texts.finish(), Scalar(name_).column()});
    }
    if (on_fail_ == OnFail::Drop || (on_fail_ == OnFail::Warn && has_warned_->exchange(true)))
      return;
    const std::string message =
        fmt::format("the check {} fails for these rows, and perhaps more:{}", name_,
                    show_rows(columns_, shown, offenders));
    if (on_fail_ == OnFail::Warn) return warn(message);
    throw explained(ComputeError(message), {.expression = name_});
  }

  std::string name_;
  std::vector<std::string> columns_;
  OnFail on_fail_;
  std::shared_ptr<const Callback> rejects_;
  std::shared_ptr<std::atomic<bool>> has_warned_ = std::make_shared<std::atomic<bool>>(false);
};

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("check", Arity::variadic(),
               [](const Call& call) {
                 return Binding{.type = Boolean, .implementation = Checker(call), .fallible = true};
               },
               {.options = {required("name", OptionKind::Text),
                            {"columns", OptionKind::Texts},
                            on_fail_option(),
                            {"rejects", OptionKind::Function}},
                .properties = kInternal,
                .id = FunctionId::Check});
});

Relation resolve_check(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  std::vector<std::string> names;
  std::vector<BoundPtr> outcomes;
  for (const ExprPtr& predicate : options.list<ExprPtr>("exprs")) {
    for (const Named& named : bind_expressions({&predicate, 1}, relation.scope)) {
      if (named.value->type != Boolean && !named.value->type.is_null()) {
        fail<InvalidOperationError>("a check must be Boolean, but '{}' is {}", named.name,
                                    named.value->type.to_string());
      }
      names.push_back(predicate->name == "alias" ? named.name : to_string(named.value));
      outcomes.push_back(cast_to(named.value, Boolean));
    }
  }
  if (outcomes.empty()) fail<ArgumentError>("`check` needs at least one predicate");
  const std::vector<BoundPtr> written = outcomes;
  make_elementwise(plan, relation, outcomes);
  const Option* rejects = options.find("rejects");
  const ColumnId number = plan.add_column({"row number", UInt32});
  if (rejects != nullptr) extend(plan, relation, RowIndex{number, 1});

  // As one expression, so that every test sees the rows that another drops.
  BoundPtr keeps;
  for (size_t test = 0; test < outcomes.size(); ++test) {
    const std::vector<ColumnId> read = columns_of(written[test]);
    std::vector<BoundPtr> arguments{outcomes[test]};
    std::vector<std::string> columns;
    for (size_t i = 0; i < relation.scope.ids.size(); ++i) {
      if (rejects == nullptr && i >= kLeadingColumns &&
          !std::ranges::binary_search(read, relation.scope.ids[i]))
        continue;
      arguments.push_back(relation.scope.column(i));
      columns.push_back(relation.scope.schema[i].name);
    }
    Options settings{{"name", names[test]},
                     {"columns", columns},
                     {"on_fail", options.get<std::string>("on_fail")}};
    if (rejects != nullptr) {
      arguments.push_back(plan.column(number));
      settings.set("rejects", *rejects);
    }
    const BoundPtr kept = bind_call("check", arguments, settings);
    keeps = keeps ? bind_call("and", {keeps, kept}) : kept;
  }
  extend(plan, relation, Check{{keeps}});
  return std::move(relation);
}

const StepFamily kSteps{
    {"check",
     resolve_check,
     {expressions("exprs"), on_fail_option(), {"rejects", OptionKind::Function}}}};

}  // namespace
}  // namespace frazil
