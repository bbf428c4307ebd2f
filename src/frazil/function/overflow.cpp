#include "frazil/function/overflow.h"

#include "frazil/context/settings.h"
#include "frazil/context/warning.h"
#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

Options on_behalf_of(const Call& call) {
  Options options{{"of", std::string(call.name)}};
  if (const Option* mode = call.options.find("overflow")) options.set("overflow", *mode);
  return options;
}

Binding bind_narrowed(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!call.type().is_integer() || !(type.is_integer() || type.id() == TypeId::Duration))
    call.refuse();
  const OverflowGuard guard(call, type);
  return {.type = type,
          .implementation = unary([guard](const Column& exact) { return guard.narrow(exact); }),
          .fallible = guard.raises()};
}

Binding bind_settled(const Call& call) {
  if (call.type().id() != TypeId::Struct || call.type().fields().empty()) call.refuse();
  const DataType type = call.type().fields()[0].type;
  if (call.type() != flagged_type(type)) call.refuse();
  const OverflowGuard guard(call, type);
  const auto kernel = [guard](const Column& rows) {
    return guard.settle(rows.fields()[0].keep_valid(rows.validity()), rows.fields()[1].bits());
  };
  return {.type = type, .implementation = unary(kernel), .fallible = guard.raises()};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("narrowed", 1, bind_narrowed,
               {.options = {required("dtype", OptionKind::Type),
                            common_options::overflow(),
                            {"of", OptionKind::Text}},
                .properties = kPropagatesNulls | kFailsOnlyByOverflow | kInternal});
  registry.add("settled", 1, bind_settled,
               {.options = {common_options::overflow(), {"of", OptionKind::Text}},
                .properties = kPropagatesNulls | kFailsOnlyByOverflow | kInternal});
});

}  // namespace

OverflowGuard::OverflowGuard(const Call& call, const DataType& type)
    : type_(type),
      mode_(mode_of(call, type)),
      function_(call.options.get_or<std::string>("of", std::string(call.name))),
      has_warned_(mode_ == Mode::Warn ? std::make_shared<std::atomic<bool>>(false) : nullptr) {}

OverflowGuard::Mode OverflowGuard::mode_of(const Call& call, const DataType& type) {
  if (call.options.has("overflow"))
    return call.options.choice("overflow") == 0 ? Mode::Wrap : Mode::Null;
  const IntegerOverflow chosen = settings().integer_overflow;
  if (!type.is_integer() || chosen == IntegerOverflow::Raise) return Mode::Raise;
  return chosen == IntegerOverflow::Warn ? Mode::Warn : Mode::Wrap;
}

void OverflowGuard::report() const {
  if (mode_ != Mode::Raise && (mode_ != Mode::Warn || has_warned_->exchange(true))) return;
  if (!type_.is_integer())
    fail<ComputeError>("overflow: a result of `{}` does not fit in {}", function_,
                       type_.to_string());
  const char* wider = type_.width() < 8 ? "Int64" : (type_.width() < 16 ? "Int128" : "Float64");
  const std::string message =
      fmt::format("integer overflow: a result of `{}` does not fit in {}; cast its input to {}",
                  function_, type_.to_string(), type_ == UInt64 ? "Int64 or Int128" : wider);
  if (mode_ == Mode::Raise)
    fail<ComputeError>("{}, or let it wrap with Config.set_integer_overflow(\"wrap\")", message);
  warn(message + ". It has wrapped around.");
}

Column OverflowGuard::settle(const Column& wrapped, const Bitmap& fits) const {
  if (!first_row_in(wrapped.validity(), fits, wrapped.size())) return wrapped;
  report();
  return mode_ == Mode::Null ? wrapped.keep_valid(fits) : wrapped;
}

Column OverflowGuard::narrow(const Column& exact) const {
  const DataType physical = type_.physical();
  const Column narrowed = number_conversion(exact.type(), physical, wraps_silently()).run(exact);
  // A row that is made null still holds its low bits.
  return settle(Column::of_values(type_, narrowed.buffer(), exact.validity()), narrowed.validity());
}

Options unchecked() { return {{"overflow", "wrap"}}; }

ExprPtr make_narrowed(const Call& call, ExprPtr exact, const DataType& type) {
  Options options = on_behalf_of(call);
  options.set("dtype", type);
  return make_expr("narrowed", {std::move(exact)}, options);
}

DataType flagged_type(const DataType& type) { return Struct({{"value", type}, {"fits", Boolean}}); }

Column flagged(const Column& wrapped, const Bitmap& fits) {
  const size_t rows = wrapped.size();
  return Column::of_structs(
      flagged_type(wrapped.type()), rows,
      {wrapped, Column::of_bits(rows, fits ? fits : Bitmap::filled(rows, true))});
}

ExprPtr make_settled(const Call& call, ExprPtr flagged) {
  return make_expr("settled", {std::move(flagged)}, on_behalf_of(call));
}

}  // namespace frazil
