#include "frazil/api/sql/set_config.h"

#include "frazil/api/sql/named_options.h"
#include "frazil/context/config.h"

namespace frazil::sql_frontend {

void set_config(const Aliased& setting) {
  const NamedOptions read({&setting, 1});
  size_t count = 0;
  bool flag = false;
  std::string text;
  if (read("threads", count) || read("max_threads", count)) Config::set_max_threads(count);
  if (read("batch_rows", count)) Config::set_batch_rows(count);
  if (read("maintain_order", flag)) Config::set_maintain_order(flag);
  if (read("optimize", flag)) Config::set_optimize(flag);
  if (read("memory_limit", text)) Config::set_memory_limit(text);
  if (read("integer_overflow", text)) Config::set_integer_overflow(text);
  if (read("spill_directory", text)) Config::set_spill_directory(text);
  read.check_all_read("SET");
}

}  // namespace frazil::sql_frontend
