// A file whose reads are requests. It serves them from the ranges that anyone has fetched and still
// holds, and otherwise asks for exactly the missing bytes. Thread-safe.
#pragma once

#include <map>

#include "frazil/fs/input_file.h"
#include "frazil/parallel/waiting.h"
#include "frazil/plan/remote_ranges.h"

namespace frazil {

class KnownFooters;

// Waits for a request's bytes, or throws. Dropping it cancels the request.
using PendingBytes = std::function<Buffer()>;

struct RemoteObject {
  std::string url;
  size_t size = 0;
  std::string version;  // Empty if it is not known yet.
  // Starts a request. All give the same version of the file, or else throw.
  std::function<PendingBytes(ByteRange)> request;
};

class RemoteFile final : public InputFile, public Fetchable {
 public:
  // Its footer comes from `footers`, if they have it.
  RemoteFile(RemoteObject object, std::shared_ptr<KnownFooters> footers);

  FetchedRanges fetch(std::vector<ByteRange> ranges,
                      const std::shared_ptr<FetchTally>& tally) const override;
  FetchedRanges fetch_to_keep(std::vector<ByteRange> ranges) const override;
  // Whether reading it needs no new request.
  bool has(ByteRange range) const;

  // Holds bytes for as long as the file lives. The caller should first ask can_keep().
  void keep(size_t offset, Buffer bytes) const;
  // Whether the bytes that all remote files keep leave room for this many more.
  static bool can_keep(size_t bytes);

  // Says that these bytes, which reach to its end, are worth having in later queries.
  void note_footer(const Buffer& bytes) const;
  size_t footer_size() const { return footer_size_; }  // Zero until then.

 private:
  class Segment;

  void read_within(size_t offset, size_t bytes, void* out) const override;
  // The segments that overlap the range are added to `held`, and its other parts to `missing`.
  void look_up(ByteRange range, std::vector<std::shared_ptr<Segment>>& held,
               std::vector<ByteRange>& missing) const;

  RemoteObject object_;
  std::shared_ptr<KnownFooters> footers_;
  mutable std::atomic<size_t> footer_size_ = 0;
  mutable InterruptibleMutex mutex_;  // Starting a request may wait for credentials.
  // By offset. Those that are still held do not overlap.
  mutable std::map<size_t, std::weak_ptr<Segment>> segments_;
  mutable FetchedRanges kept_;
};

ScanFile as_scan_file(std::string path, std::shared_ptr<const RemoteFile> file);
// Null for a local file.
std::shared_ptr<const RemoteFile> as_remote(const ScanFile& file);

}  // namespace frazil
