// A sum is taken in a wider type, and then narrowed. Any other call is also made in Float64: a
// result that wrapped is off by a multiple of its type's range, which no rounding explains.
#include "frazil/expr/overflow.h"

#include <cmath>

#include "frazil/base/config.h"
#include "frazil/base/warning.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/expr/binder.h"
#include "frazil/function/cast.h"
#include "frazil/function/window/segments.h"

namespace frazil {
namespace {

constexpr std::array kOfAllArguments = {"add", "sub", "mul", "floordiv", "pow", "neg", "abs"};
constexpr std::array kOfFirstArgument = {"sum",      "product",     "cum_sum",
                                         "cum_prod", "rolling_sum", "rolling_sum_by"};

bool is_among(std::string_view name, std::span<const char* const> names) {
  return std::ranges::find(names, name) != names.end();
}

// Raises, or warns once for all its copies.
class Alarm {
 public:
  Alarm(const Call& call, const DataType& type)
      : message_(
            fmt::format("integer overflow: `{}` does not fit in {}; cast its input to a wider type",
                        call.options.get<std::string>("of"), type.to_string())),
        raises_(call.options.get<bool>("raises")) {}

  bool raises() const { return raises_; }
  void sound() const {
    if (raises_) throw ComputeError(message_);
    if (!has_warned_->exchange(true))
      warn(message_ +
           ". The result has wrapped around; Config.set_integer_overflow chooses what happens.");
  }

 private:
  std::string message_;
  bool raises_;
  std::shared_ptr<std::atomic<bool>> has_warned_ = std::make_shared<std::atomic<bool>>(false);
};

Binding bind_narrow_sum(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!call.type().is_integer() || !type.is_integer()) call.refuse();
  const Alarm alarm(call, type);
  const auto kernel = [=](Columns columns) {
    Column narrowed = flatten(cast_column(columns[0], type, /*strict=*/false));
    if (narrowed.null_count() == columns[0].null_count()) return narrowed;
    alarm.sound();
    return narrow(columns[0], type);
  };
  return {.type = type, .implementation = kernel, .fallible = alarm.raises()};
}

Binding bind_unless_wrapped(const Call& call) {
  if (!call.type().is_integer()) call.refuse();
  const Alarm alarm(call, call.type());
  const auto kernel =
      [alarm,
       half_range = std::ldexp(0.5, static_cast<int>(8 * call.type().width()))](Columns columns) {
        const Column results = flatten(cast_column(columns[0], Float64));
        const Rows<double> estimates(columns[1]);
        const Bitmap valid = joint_validity(columns);
        for (size_t row = 0; row < results.size(); ++row) {
          if (std::abs(results.values<double>()[row] - estimates[row]) < half_range ||
              estimates[row] != estimates[row] || (valid && !valid[row]))
            continue;
          alarm.sound();
          break;
        }
        return columns[0];
      };
  return {call.type(), kernel, {call.type(), Float64}, alarm.raises()};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("narrow_sum", 1, bind_narrow_sum);
  registry.add("unless_wrapped", 2, bind_unless_wrapped);
});

}  // namespace

bool is_overflow_watched(std::string_view function, const DataType& result) {
  const IntegerOverflow mode = Config::integer_overflow();
  if (!result.is_integer() || mode == IntegerOverflow::Wrap) return false;
  if (mode == IntegerOverflow::Warn) return function == "sum";
  return is_among(function, kOfAllArguments) || is_among(function, kOfFirstArgument);
}

BoundPtr watch_overflow(const std::string& function, const BoundPtr& wrapping,
                        std::vector<BoundPtr> arguments) {
  if (!is_overflow_watched(function, wrapping->type)) return wrapping;
  const bool is_sum = function == "sum";
  const bool takes_all = is_among(function, kOfAllArguments);
  Options options{{"of", function},
                  {"raises", Config::integer_overflow() == IntegerOverflow::Raise}};
  if (is_sum && wrapping->type.width() <= sizeof(int64_t)) {
    options.set("dtype", wrapping->type);
    const BoundPtr exact = bind_call("exact_sum", arguments);
    return exact->type == wrapping->type ? exact : bind_call("narrow_sum", {exact}, options);
  }
  for (BoundPtr& argument : std::span(arguments).first(takes_all ? arguments.size() : 1))
    argument = cast_to(argument, Float64);
  return bind_call("unless_wrapped", {wrapping, bind_call(function, arguments, wrapping->options)},
                   options);
}

}  // namespace frazil
