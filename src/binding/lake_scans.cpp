// Scans of Delta and Iceberg tables. frazil/io/lakes/listing.py describes the objects that come
// here.

#include "binding/io_keywords.h"
#include "binding/serial.h"
#include "frazil/api/data_frame.h"
#include "frazil/base/tree.h"
#include "frazil/column/gather.h"
#include "frazil/frontend/frame/piped_steps.h"
#include "frazil/io/lake/lake_table.h"

namespace frazil::binding {
namespace {

Column whole_column(nb::handle series) {
  return nb::cast<Series>(series.attr("_series")).values().contiguous();
}

std::vector<lake::FieldIdentity> to_identities(nb::handle fields) {
  std::vector<lake::FieldIdentity> identities;
  for (const nb::handle field : fields) {
    const nb::object initial = field.attr("initial_default");
    identities.push_back({nb::cast<std::optional<int32_t>>(field.attr("id")),
                          nb::cast<std::vector<std::string>>(field.attr("stored_names")),
                          initial.is_none() ? Column() : whole_column(initial),
                          to_identities(field.attr("parts"))});
  }
  return identities;
}

std::shared_ptr<const lake::LakeSchema> to_lake_schema(nb::handle columns) {
  return std::make_shared<lake::LakeSchema>(to_schema(columns.attr("types")),
                                            to_identities(columns.attr("identities")),
                                            nb::cast<bool>(columns.attr("ignores_case")));
}

std::vector<lake::ListedFile> to_listed_files(nb::handle files) {
  std::vector<lake::ListedFile> listed;
  for (const nb::handle file : files)
    listed.push_back({nb::cast<std::string>(file[0]), nb::cast<size_t>(file[1])});
  return listed;
}

lake::DeletionVector to_deletion_vector(nb::handle vector) {
  const auto count = [&](const char* name) { return nb::cast<size_t>(vector.attr(name)); };
  const nb::bytes held(vector.attr("held"));
  return {{nb::cast<std::string>(vector.attr("path")), count("file_size")},
          count("offset"),
          count("size"),
          count("deleted_rows"),
          {held.c_str(), held.size()}};
}

lake::FileDeletes to_file_deletes(nb::handle given) {
  if (given.is_none()) return {};
  const nb::object vector = given.attr("vector");
  return {vector.is_none() ? std::nullopt : std::optional(to_deletion_vector(vector)),
          nb::cast<std::vector<size_t>>(given.attr("position_files")),
          nb::cast<std::string>(given.attr("logged_path")),
          nb::cast<std::vector<size_t>>(given.attr("equality_sets")),
          nb::cast<int64_t>(given.attr("sequence_number"))};
}

lake::Listing to_listing(nb::handle given) {
  lake::Listing listing;
  listing.paths = whole_column(given.attr("paths"));
  listing.sizes = whole_column(given.attr("sizes"));
  listing.live_rows = whole_column(given.attr("live_rows"));
  for (const auto [name, parts] : nb::cast<nb::dict>(given.attr("partitions"))) {
    const nb::object is_known = parts[1];
    listing.partitions[nb::cast<std::string>(name)] = {
        whole_column(parts[0]), is_known.is_none() ? Bitmap() : whole_column(is_known).bits()};
  }
  for (const auto [name, parts] : nb::cast<nb::dict>(given.attr("bounds"))) {
    listing.bounds[nb::cast<std::string>(name)] = {whole_column(parts[0]), whole_column(parts[1]),
                                                   whole_column(parts[2])};
  }
  for (const nb::handle deletes : given.attr("deletes"))
    listing.deletes.push_back(to_file_deletes(deletes));
  listing.position_files = to_listed_files(given.attr("position_files"));
  for (const nb::handle set : given.attr("equality_sets")) {
    listing.equality_sets.push_back({to_lake_schema(set.attr("keys")),
                                     to_listed_files(set.attr("files")),
                                     nb::cast<std::vector<int64_t>>(set.attr("sequence_numbers"))});
  }
  return listing;
}

class PythonLog final : public lake::TableLog {
 public:
  explicit PythonLog(nb::handle reading) : reading_(share(nb::borrow(reading))) {}

  std::shared_ptr<const lake::LakeSchema> schema() const override {
    const HeldGil gil;
    return to_lake_schema(call_python(reading_->attr("columns")));
  }

  lake::Listing list(const std::vector<ExprPtr>& filters,
                     const std::vector<std::string>& tested) const override {
    const HeldGil gil;
    const std::vector<Expr> expressions(filters.begin(), filters.end());
    lake::Listing listing = to_listing(call_python(reading_->attr("listing"), expressions, tested));
    listing.storage_options =
        nb::cast<StorageOptions>(call_python(reading_->attr("storage_options")));
    return listing;
  }

 private:
  std::shared_ptr<const nb::object> reading_;
};

constexpr const char* kLakeScan = "lake_scan";

LazyFrame lake_scan(nb::handle reading) {
  const auto source = lake::lake_source(
      {nb::cast<std::string>(reading.attr("format")),
       nb::cast<std::string>(reading.attr("location")), std::make_shared<PythonLog>(reading),
       nb::cast<std::optional<std::string>>(reading.attr("file_column"))});
  return python_scan(LazyFrame::from_plan(make_scan(source)),
                     nb::make_tuple(kLakeScan, nb::make_tuple(reading)));
}

// What lake_scan() was given for each such scan in the query.
nb::list lake_scans_in(const LazyFrame& query) {
  nb::list readings;
  fold_tree<int>(
      without_gil([&] { return without_piped_steps(query.plan()); }),
      [](const StepPtr& step) { return std::span(step->inputs); },
      [&](const StepPtr& step, const std::vector<int>& /*inputs*/) {
        const nb::object* remake = remake_of(step->source.get());
        if (remake != nullptr && nb::cast<std::string>((*remake)[0]) == kLakeScan)
          readings.append((*remake)[1][0]);
        return 0;
      });
  return readings;
}

}  // namespace

void bind_lake_scans(nb::module_& module) {
  module.def(kLakeScan, lake_scan);
  module.def("lake_scans_in", lake_scans_in);
}

}  // namespace frazil::binding
