// A query as the user wrote it: a tree of steps, each with a name, inputs and options. A step is
// immutable and may be shared. Nothing in it is checked until it is resolved.
//
// Each kind of step declares its options beside its resolver, in a StepFamily (resolver.h). A scan
// has no options, only a `source`.
#pragma once

#include <source_location>

#include "frazil/base/export.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

class Sink;
class Source;
class Table;
struct Step;
using StepPtr = std::shared_ptr<const Step>;

struct FRAZIL_EXPORT Step {
  ~Step();

  std::string name;
  std::vector<StepPtr> inputs;
  Options options;
  std::shared_ptr<const Source> source;
  // For a scan that stands for a lazy sink: this is where the rows of its one input go.
  std::shared_ptr<const Sink> sink;
  SourceLocation location;
  size_t depth = 1;
};

inline constexpr size_t kMaxPlanDepth = 1'000'000;

// A language binding's way to find the user's line. It then takes the place of `location` below.
FRAZIL_EXPORT void set_step_locator(SourceLocation (*locator)());

FRAZIL_EXPORT StepPtr make_step(std::string name, std::vector<StepPtr> inputs, Options options = {},
                                std::source_location location = {});
// A "join" step from the keywords of the API's method, which may give the keys of both sides as
// `on`. Throws ArgumentError at once for keys that are missing, or given in both ways.
FRAZIL_EXPORT StepPtr make_join(StepPtr left, StepPtr right, Options keywords,
                                std::source_location location = {});
FRAZIL_EXPORT StepPtr make_scan(std::shared_ptr<const Source> source);
FRAZIL_EXPORT StepPtr make_scan(Table table);

}  // namespace frazil
