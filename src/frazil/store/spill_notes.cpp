#include "frazil/store/spill_notes.h"

#include <algorithm>

namespace frazil {

void SpillNotes::add(const Facts& facts, SpilledBatch batch) {
  const size_t file = std::ranges::find(files_, batch.file_) - files_.begin();
  if (file == files_.size()) files_.push_back(batch.file_);
  if (last_.size() == kNotesInPage) {
    const Buffer page = Buffer::borrow(last_.data(), kNotesInPage * sizeof(Note), nullptr);
    pages_.push_back({file, files_[file]->write({&page, 1})});
    last_.clear();
  }
  last_.push_back({facts, {file, batch.extent_}, batch.shape_bytes_});
  batch.file_ = nullptr;
}

void SpillNotes::take_all(const std::function<void(const Facts&, SpilledBatch)>& visit) {
  const auto hand_back = [&](std::span<const Note> notes) {
    for (const Note& note : notes) {
      SpilledBatch batch;
      batch.file_ = files_[note.place.file];
      batch.extent_ = note.place.extent;
      batch.shape_bytes_ = note.shape_bytes;
      visit(note.facts, std::move(batch));
    }
  };
  // A page is forgotten only once it is read, so that another thread can go on after a failure.
  for (; !pages_.empty(); pages_.pop_back()) {
    const auto [file, extent] = pages_.back();
    hand_back({files_[file]->read(extent).as<Note>(), kNotesInPage});
    files_[file]->release(extent);
  }
  hand_back(std::exchange(last_, {}));
}

}  // namespace frazil
