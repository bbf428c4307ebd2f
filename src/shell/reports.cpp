// The commands that read all rows, and print something of them.

#include <atomic>

#include "frazil/api/as_text.h"
#include "frazil/api/column_names.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/error.h"
#include "shell/commands.h"
#include "shell/console.h"
#include "shell/table_view.h"

namespace frazil::shell {
namespace {

// A report is short, and a table leaves none of it out.
void print_whole(const Job& job, const std::function<LazyFrame(const LazyFrame&)>& report) {
  job.reading.widening(job.paths, [&](const Reading& reading) {
    const DataFrame rows = report(job.scan(reading)).collect(stoppable());
    if (job.output.format != "table") return print_rows(rows.lazy(), job.output);
    write_output(draw_in_parts(rows, screen_size().columns, uses_color()));
  });
}

LazyFrame commonest_values(const LazyFrame& rows, const Field& field, size_t values) {
  return rows.group_by(exact(field.name).alias("value"))
      .agg(len().cast(Int64).alias("count"))
      .with_columns((100.0 * col("count") / col("count").sum()).round(2).alias("percent"))
      .sort({"count", "value"}, {.descending = std::vector{true, false}, .nulls_last = true})
      .head(values)
      .select({lit(field.name).alias("column"), as_text(col("value"), field.type).alias("value"),
               "count", "percent"});
}

}  // namespace

LazyFrame Job::scan(const Reading& how) const {
  const LazyFrame rows = how.scan(paths);
  return columns.empty() ? rows : rows.select(exact(columns));
}

void print_statistics(const Job& job) {
  print_whole(job, [](const LazyFrame& rows) { return rows.summary(); });
}

void print_frequencies(const Job& job, size_t values) {
  print_whole(job, [&](const LazyFrame& rows) {
    std::vector<LazyFrame> parts;
    for (const Field& field : rows.collect_schema())
      parts.push_back(commonest_values(rows, field, values));
    return parts.empty() ? rows : concat(parts);
  });
}

void print_sample(const Job& job, size_t rows, std::optional<double> fraction,
                  std::optional<int64_t> seed) {
  const SampleOptions options{.shuffle = false, .seed = seed};
  job.reading.widening(job.paths, [&](const Reading& reading) {
    const LazyFrame all = job.scan(reading);
    print_rows(fraction ? all.sample_fraction(*fraction, options) : all.sample(rows, options),
               job.output);
  });
}

bool print_differences(const Job& job, const std::vector<std::string>& keys) {
  std::vector<std::string> compared = without(keys, job.columns);
  compared.insert(compared.end(), job.columns.begin(), job.columns.end());
  std::atomic<bool> has_any = false;
  const auto note_rows = [&](const Column& changes) {
    if (changes.size() > 0) has_any = true;
    return changes;
  };
  const auto print = [&](const Reading& reading) {
    const auto side = [&](size_t index) {
      const LazyFrame rows = reading.scan({job.paths[index]});
      return job.columns.empty() ? rows : rows.select(exact(compared));
    };
    const Expr noted =
        nth(0).map_batches(note_rows, {.return_dtype = String, .is_elementwise = true});
    print_rows(side(0).compare(side(1), keys).with_columns(noted), job.output);
  };
  try {
    job.reading.widening(job.paths, print);
  } catch (const IoError& error) {
    if (!is_closed_output(error)) throw;
  }
  return has_any;
}

}  // namespace frazil::shell
