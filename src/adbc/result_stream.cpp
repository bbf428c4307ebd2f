#include "adbc/result_stream.h"

#include <cerrno>

#include "frazil/api/batch_stream.h"
#include "frazil/arrow/arrow_export.h"

namespace frazil::adbc {
namespace {

class Result {
 public:
  Result(const LazyFrame& rows, std::shared_ptr<Execution> execution)
      : schema_(rows.collect_schema()),
        execution_(std::move(execution)),
        parts_(std::in_place, rows, std::nullopt, cancelled_with(execution_)) {}
  ~Result() {
    if (error_.release != nullptr) error_.release(&error_);
  }
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;

  static Result& of(ArrowArrayStream* stream) {
    return *static_cast<Result*>(stream->private_data);
  }
  static void release(ArrowArrayStream* stream) {
    delete &of(stream);
    stream->release = nullptr;
  }

  int get_schema(ArrowSchema* out) {
    return attempt([&] { export_result_schema(schema_, out); });
  }

  int get_next(ArrowArray* out) {
    out->release = nullptr;
    return attempt([&] {
      if (!parts_) return;
      cancelled_with(execution_).check_interrupt();
      const std::optional<DataFrame> part = parts_->next();
      if (!part) return end();
      export_batch(concat_batches(schema_.dtypes(), part->table().cut_at_pieces()), out,
                   StringLayout::Offsets);
    });
  }

  AdbcStatusCode status() const { return status_; }
  const AdbcError& error() const { return error_; }

 private:
  void end() {
    parts_.reset();
    execution_.reset();
  }

  // A stream that has failed stays failed, so that it never seems to have ended well.
  template <typename Work>
  int attempt(const Work& work) {
    if (status_ == ADBC_STATUS_OK) status_ = guarded(&error_, work);
    if (status_ == ADBC_STATUS_OK) return 0;
    end();
    return status_ == ADBC_STATUS_CANCELLED ? ECANCELED : status_ == ADBC_STATUS_IO ? EIO : EINVAL;
  }

  Schema schema_;
  std::shared_ptr<Execution> execution_;
  std::optional<BatchStream> parts_;
  AdbcStatusCode status_ = ADBC_STATUS_OK;
  AdbcError error_ = {};
};

}  // namespace

QueryOptions cancelled_with(const std::shared_ptr<Execution>& execution) {
  return {.check_interrupt =
              [execution] {
                if (execution->is_cancelled) throw CancelledError("the statement was cancelled");
              },
          .progress = false};
}

void export_result_schema(const Schema& schema, ArrowSchema* out) {
  export_schema(schema, out, StringLayout::Offsets);
}

void export_result(const LazyFrame& rows, std::shared_ptr<Execution> execution,
                   ArrowArrayStream* out) {
  *out = {.get_schema = [](ArrowArrayStream* self,
                           ArrowSchema* to) { return Result::of(self).get_schema(to); },
          .get_next = [](ArrowArrayStream* self,
                         ArrowArray* to) { return Result::of(self).get_next(to); },
          .get_last_error = [](ArrowArrayStream* self) -> const char* {
            return Result::of(self).error().message;
          },
          .release = Result::release,
          .private_data = new Result(rows, std::move(execution))};
}

const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status) {
  if (stream == nullptr || stream->release != Result::release) return nullptr;
  const Result& result = Result::of(stream);
  if (status != nullptr) *status = result.status();
  return result.status() == ADBC_STATUS_OK ? nullptr : &result.error();
}

}  // namespace frazil::adbc
