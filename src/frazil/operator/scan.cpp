// Reads a dataset's morsels: the columns that filters need first, and the rest only for survivors.
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/operator/conjunction.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/scan_fetcher.h"
#include "frazil/operator/store_dataset.h"
#include "frazil/plan/file_dataset.h"
#include "frazil/plan/index_pruning.h"
#include "frazil/runtime/worker_limit.h"

namespace frazil {
namespace {

// Where filters drop most rows, this many batches are read at once, so that what is passed on is
// still worth a call.
constexpr size_t kMaxBatchesInWindow = 2;
constexpr size_t kAssumedValueBytes = 16;
// Strings and lists may be of any size, so a worker reads this few first, and goes by what it
// finds.
constexpr size_t kTrialRows = 32;
constexpr size_t kWindowGrowth = 16;

// Whether a slice lies above the scan, with nothing between that needs all rows first.
bool may_stop_early(const Plan& plan, const Node& scan) {
  const auto streamed_inputs = [](const Node& node) {
    const bool streams = node.as<Filter>() != nullptr || node.as<Compute>() != nullptr ||
                         node.as<RowIndex>() != nullptr || node.as<Explode>() != nullptr ||
                         node.as<Union>() != nullptr || node.as<Slice>() != nullptr ||
                         node.as<Join>() != nullptr || node.as<Zip>() != nullptr;
    return streams ? node.inputs.size() : 0;
  };
  for (const Node* root : plan.roots()) {
    for (const Node* node : nodes_of(*root)) {
      const Slice* slice = node->as<Slice>();
      if (slice == nullptr || slice->offset < 0 || slice->length >= INT64_MAX) continue;
      if (std::ranges::count(nodes_of(*node, streamed_inputs), &scan) > 0) return true;
    }
  }
  return false;
}

class ScanFeed final : public Feed, public LimitsWorkers {
 public:
  ScanFeed(const Plan& plan, const Node& node, StorePtr shared_result,
           const RuntimeFilters& filters)
      : Feed(plan.types(node.outputs)),
        scan_(*node.as<Scan>()),
        outputs_(node.outputs),
        shared_result_(std::move(shared_result)),
        filters_(filters) {
    const auto* files = dynamic_cast<const FileDataset*>(scan_.dataset.get());
    is_remote_ = files != nullptr && files->is_remote();
    may_stop_early_ = is_remote_ && scan_.max_rows == SIZE_MAX && may_stop_early(plan, node);
    std::vector<Scan::Read> reads = scan_.columns;
    std::ranges::sort(reads, {}, &Scan::Read::id);
    for (const auto& [id, source] : reads) {
      const auto shared_id = static_cast<ColumnId>(source);
      ids_.push_back(id);
      sources_.push_back(scan_.shared != nullptr
                             ? positions_of({&shared_id, 1}, scan_.shared->root->outputs)[0]
                             : source);
    }
  }

  size_t prepare() override {
    dataset_ = shared_result_ ? store_dataset(shared_result_) : scan_.dataset;
    key_filters_ = ready_filters(scan_, filters_);
    pieces_ = scan_pieces(scan_, *dataset_, key_filters_);
    files_ = dynamic_cast<const FileDataset*>(dataset_.get());
    if (files_ != nullptr) prune_by_indexes(scan_, *files_, key_filters_, pieces_);
    if (files_ != nullptr && !pieces_.empty()) {
      budget_ = scan_budget(files_->held_bytes(sources_));
      if (is_remote_) prepare_fetcher();
    }
    return pieces_.size();
  }

  size_t most_workers() const override { return budget_ ? budget_->workers : SIZE_MAX; }

  std::unique_ptr<LocalOperator> make_local() override {
    return std::make_unique<LocalScan>(*this);
  }

 private:
  void prepare_fetcher() {
    is_filtered_.assign(ids_.size(), false);
    const auto mark = [&](ColumnId id) { is_filtered_[positions_of({&id, 1}, ids_)[0]] = true; };
    for (const BoundPtr& filter : scan_.filters) std::ranges::for_each(columns_of(filter), mark);
    for (const ReadyFilter& filter : key_filters_) mark(filter.column);
    ScanFetcher::Wanted wanted{pieces_, sources_, {}, may_stop_early_};
    for (size_t column = 0; column < ids_.size(); ++column) {
      if (is_filtered_[column]) wanted.filtered_columns.push_back(sources_[column]);
    }
    fetcher_ = std::make_unique<ScanFetcher>(*files_, std::move(wanted));
  }

  class LocalScan final : public LocalOperator {
   public:
    explicit LocalScan(const ScanFeed& feed)
        : feed_(feed),
          conjunction_(feed.ids_, feed.outputs_, feed.scan_.filters, feed.key_filters_) {
      size_t row_bytes = kAssumedValueBytes;
      for (const size_t source : feed.sources_) {
        row_bytes +=
            std::max(kAssumedValueBytes, fixed_row_bytes(feed.dataset_->schema()[source].type));
      }
      batch_rows_ = settings().batch_rows;
      max_window_ =
          std::clamp<size_t>(window_bytes() / row_bytes, 1, batch_rows_ * kMaxBatchesInWindow);
      const auto has_any_size = [](const Field& field) {
        return field.type.storage() >= Storage::View;
      };
      measures_ =
          !feed.dataset_->is_in_memory() && std::ranges::any_of(feed.sources_, [&](size_t source) {
            return has_any_size(feed.dataset_->schema()[source]);
          });
      if (measures_) affordable_rows_ = kTrialRows;
    }

    void produce(size_t index) override {
      const ScanPiece& piece = feed_.pieces_[index];
      ScanFetcher* const fetcher = feed_.fetcher_.get();
      if (fetcher != nullptr) fetcher->begin(index);
      const auto reader = open(piece);
      const Conjunction::Read read = [&, is_noted = fetcher == nullptr](
                                         size_t column, const Indices* rows) mutable {
        if (!is_noted && !feed_.is_filtered_[column]) {
          is_noted = true;
          fetcher->note_survivors(index);
        }
        Column values = reader->read(feed_.sources_[column], rows);
        if (measures_ && values.is_flat())
          row_bytes_ += Batch{values.size(), {values}}.value_bytes() / values.size();
        return values;
      };
      for (size_t row = feed_.budget_ ? piece.first_row : 0; row < piece.end_row && is_wanted();) {
        check_stop();
        const bool skips = row < piece.first_row;
        const size_t rows = reader->advance(
            std::min(window_rows(), (skips ? piece.first_row : piece.end_row) - row));
        if (rows == 0) break;
        row += rows;
        if (skips) continue;
        Batch batch = conjunction_.apply(rows, read);
        if (measures_) {
          affordable_rows_ =
              std::clamp<size_t>(window_bytes() / (std::exchange(row_bytes_, 0) + 1), 1,
                                 std::min(max_window_, affordable_rows_ * kWindowGrowth));
        }
        rows_read_ += rows;
        rows_kept_ += batch.rows;
        emit(std::move(batch));
      }
      if (fetcher != nullptr) is_wanted() ? fetcher->end(index) : fetcher->stop();
    }

   private:
    std::unique_ptr<MorselReader> open(const ScanPiece& piece) const {
      if (!feed_.budget_) return feed_.dataset_->open(piece.morsel, feed_.sources_);
      ReadRequest request = feed_.budget_->each;
      request.first_row = piece.first_row;
      request.end_row = piece.end_row;
      return feed_.files_->open_within(piece.morsel, feed_.sources_, request);
    }

    size_t window_bytes() const {
      return feed_.budget_ ? feed_.budget_->each.window_bytes : worker_share();
    }

    size_t window_rows() const {
      const size_t batches = std::max<size_t>(1, rows_read_ / (rows_kept_ + rows_kept_ / 8 + 1));
      return std::min(
          {max_window_, affordable_rows_, batch_rows_ * std::min(batches, kMaxBatchesInWindow)});
    }

    const ScanFeed& feed_;
    Conjunction conjunction_;
    size_t batch_rows_;
    size_t max_window_;
    bool measures_;
    size_t affordable_rows_ = SIZE_MAX;
    size_t row_bytes_ = 0;
    size_t rows_read_ = 0;
    size_t rows_kept_ = 0;
  };

  const Scan& scan_;
  const std::vector<ColumnId>& outputs_;
  StorePtr shared_result_;
  const RuntimeFilters& filters_;
  std::vector<ReadyFilter> key_filters_;
  std::vector<ColumnId> ids_;
  std::vector<size_t> sources_;
  std::shared_ptr<const Dataset> dataset_;
  const FileDataset* files_ = nullptr;
  std::optional<ScanBudget> budget_;  // For files.
  std::vector<ScanPiece> pieces_;
  bool is_remote_ = false;
  bool may_stop_early_ = false;
  std::vector<bool> is_filtered_;  // By column, for remote files.
  std::unique_ptr<ScanFetcher> fetcher_;
};

}  // namespace

std::shared_ptr<Feed> make_scan_feed(const Plan& plan, const Node& node, StorePtr shared_result,
                                     const RuntimeFilters& filters) {
  return std::make_shared<ScanFeed>(plan, node, std::move(shared_result), filters);
}

}  // namespace frazil
