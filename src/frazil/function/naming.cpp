// Functions that change only the name of a result: the `name` namespace, and named_after.
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/user_function.h"
#include "frazil/text/letter_case.h"

namespace frazil {
namespace {

using Renaming = std::function<std::string(const std::string&)>;

Renaming renaming_of(std::string_view how, const Options& options) {
  const auto text = [&](const char* name) { return options.get<std::string>(name, ""); };
  return [how, options, prefix = text("prefix"), suffix = text("suffix")](const std::string& name) {
    std::string out;
    if (how.starts_with("map")) {
      out = Scalar::at(UserFunction::in(options)->call({{Scalar(name).column()}}), 0).as_string();
    } else if (how.starts_with("to_")) {
      (how == "to_lowercase" ? append_lowercase : append_uppercase)(out, name);
    } else if (how.starts_with("strip")) {
      out = name.substr(name.starts_with(prefix) ? prefix.size() : 0);
      out.resize(out.size() - (out.ends_with(suffix) ? suffix.size() : 0));
    } else if (how == "replace") {
      const std::vector<Argument> described(3, Argument{String});
      const std::array columns = {Scalar(name).column(),
                                  Scalar(options.get<std::string>("pattern")).column(),
                                  Scalar(options.get<std::string>("value")).column()};
      const Binding replace = Registry::instance().bind(
          "str.replace_all", described, {{"literal", options.get<bool>("literal")}});
      out = Scalar::at(std::get<Elementwise>(replace.implementation)(columns), 0).as_string();
    } else {
      out = prefix + name + suffix;
    }
    return out;
  };
}

Binding bind_renaming(const Call& call) {
  const Renaming rename = renaming_of(call.name.substr(5), call.options.with_defaults());
  Binding binding = rewrite(make_argument(0));
  if (!call.name.ends_with("_fields")) {
    binding.name = rename(call.arguments[0].name);
    return binding;
  }
  if (call.type().id() != TypeId::Struct) call.refuse();
  std::vector<std::string> names;
  for (const Field& field : call.type().fields()) names.push_back(rename(field.name));
  return rewrite(make_expr("struct.rename_fields", {make_argument(0)}, {{"names", names}}));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("named_after", 2, [](const Call&) { return rewrite(make_argument(1)); }, kInternal);
  const auto add = [&](const std::string& name, OptionSpecs options) {
    registry.add("name." + name, 1, bind_renaming, {std::move(options), kPropagatesNulls});
  };
  add("to_lowercase", {});
  add("to_uppercase", {});
  add("map", {required("function", OptionKind::Function)});
  add("map_fields", {required("function", OptionKind::Function)});
  add("strip_prefix", {required("prefix", OptionKind::Text)});
  add("prefix_fields", {required("prefix", OptionKind::Text)});
  add("strip_suffix", {required("suffix", OptionKind::Text)});
  add("suffix_fields", {required("suffix", OptionKind::Text)});
  add("replace", {required("pattern", OptionKind::Text),
                  required("value", OptionKind::Text),
                  {"literal", false}});
});

}  // namespace
}  // namespace frazil
