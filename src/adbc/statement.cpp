#include "adbc/statement.h"

#include "adbc/bound_rows.h"
#include "frazil/api/callbacks.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/arrow/arrow_export.h"
#include "frazil/base/check.h"

namespace frazil::adbc {
namespace {

// The Python driver manager sets this. The names themselves already tell.
constexpr std::string_view kBindByName = "adbc.statement.bind_by_name";

}  // namespace

void Statement::set_query(std::string text) {
  text_ = std::move(text);
  facts_.reset();
  target_.reset();
}

void Statement::set_option(std::string_view key, const std::string& value) {
  if (key == ADBC_INGEST_OPTION_TARGET_TABLE) {
    target_ = value;
    text_.reset();
  } else if (key == ADBC_INGEST_OPTION_MODE) {
    if (value != ADBC_INGEST_OPTION_MODE_CREATE && value != ADBC_INGEST_OPTION_MODE_APPEND &&
        value != ADBC_INGEST_OPTION_MODE_REPLACE &&
        value != ADBC_INGEST_OPTION_MODE_CREATE_APPEND) {
      throw Refusal(ADBC_STATUS_INVALID_ARGUMENT,
                    fmt::format("there is no ingestion mode '{}'", value));
    }
    mode_ = value;
  } else {
    const bool is_usual =
        key == kBindByName ||
        (key == ADBC_INGEST_OPTION_TEMPORARY && value == ADBC_OPTION_VALUE_DISABLED) ||
        ((key == ADBC_INGEST_OPTION_TARGET_CATALOG || key == ADBC_INGEST_OPTION_TARGET_DB_SCHEMA) &&
         value.empty());
    if (!is_usual)
      throw Refusal(ADBC_STATUS_NOT_IMPLEMENTED, fmt::format("a statement cannot set '{}'", key));
  }
}

std::optional<std::string> Statement::option(std::string_view key) const {
  if (key == ADBC_INGEST_OPTION_TARGET_TABLE) return target_;
  return key == ADBC_INGEST_OPTION_MODE ? std::optional(mode_) : std::nullopt;
}

void Statement::bind(DataFrame rows) {
  unread_.reset();
  bound_ = std::move(rows);
}

void Statement::bind(ArrowArrayStream* stream) {
  bound_.reset();
  unread_.emplace(stream);
}

const std::optional<DataFrame>& Statement::bound_rows() {
  if (unread_) {
    Released<ArrowArrayStream> stream(&*unread_);
    unread_.reset();
    bound_ = take_rows(&stream);
  }
  return bound_;
}

const StatementFacts& Statement::facts() {
  if (!text_) throw Refusal(ADBC_STATUS_INVALID_STATE, "the statement has no query");
  if (!facts_) facts_ = inspect_statement(*text_);
  return *facts_;
}

void Statement::prepare() {
  cancel();
  if (!target_) facts();
}

void Statement::export_parameter_schema(ArrowSchema* out) {
  Schema schema;
  for (const std::string& name : facts().parameters) schema.add({name, Null});
  export_schema(schema, out);
  for (ArrowSchema* field : std::span(out->children, out->n_children)) {
    if (std::isdigit(static_cast<uint8_t>(field->name[0])) != 0) field->name = "";
  }
}

std::vector<SqlParameters> Statement::parameter_sets() {
  const std::vector<std::string>& names = facts().parameters;
  const std::optional<DataFrame>& rows = bound_rows();
  if (names.empty()) return std::vector<SqlParameters>(1);
  if (!rows)
    throw Refusal(ADBC_STATUS_INVALID_STATE, "the statement has parameters, but none are bound");
  std::vector<SqlParameters> sets;
  while (sets.size() < rows->height()) sets.push_back(parameters_in(*rows, sets.size(), names));
  return sets;
}

LazyFrame Statement::query(const QueryOptions& options) {
  std::vector<LazyFrame> parts;
  for (const SqlParameters& values : parameter_sets()) {
    options.check_interrupt();
    parts.push_back(database_->query(*text_, values, options));
  }
  if (!parts.empty()) return parts.size() == 1 ? parts[0] : concat(parts, "vertical_relaxed");
  return database_->query(*text_, parameters_in(bound_->clear(1), 0, facts().parameters), options)
      .clear();
}

int64_t Statement::change(const QueryOptions& options) {
  int64_t total = 0;
  for (const SqlParameters& values : parameter_sets()) {
    options.check_interrupt();
    const int64_t count = database_->change(*text_, facts(), values, options);
    total = count < 0 ? -1 : total + count;
  }
  return total;
}

int64_t Statement::ingest() {
  if (!bound_rows()) throw Refusal(ADBC_STATUS_INVALID_STATE, "no rows are bound to be ingested");
  const DataFrame rows = *std::exchange(bound_, std::nullopt);
  database_->ingest(*target_, rows, mode_);
  return static_cast<int64_t>(rows.height());
}

Schema Statement::result_schema() {
  const QueryOptions options = cancelled_with(begin_execution());
  if (!facts().is_query) return {};
  if (bound_rows()) return query(options).collect_schema();
  SqlParameters nulls;
  for (const std::string& name : facts().parameters) nulls.named.emplace(name, lit(std::nullopt));
  return database_->query(*text_, nulls, options).collect_schema();
}

int64_t Statement::execute(ArrowArrayStream* out) {
  const std::shared_ptr<Execution> execution = begin_execution();
  const QueryOptions options = cancelled_with(execution);
  if (target_ || !facts().is_query) {
    const int64_t changed = target_ ? ingest() : change(options);
    if (out != nullptr) export_table(Table(), out);
    return changed;
  }
  if (out != nullptr) {
    export_result(query(options), execution, out);
  } else {
    sink_batches(query(options), [](const DataFrame&) { return false; }, {}, options);
  }
  return -1;
}

// An earlier result is no longer valid.
std::shared_ptr<Execution> Statement::begin_execution() {
  cancel();
  const auto execution = std::make_shared<Execution>();
  const std::scoped_lock lock(mutex_);
  running_ = execution;
  return execution;
}

bool Statement::cancel() {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Execution> execution = running_.lock();
  if (execution) execution->is_cancelled = true;
  return execution != nullptr;
}

}  // namespace frazil::adbc
