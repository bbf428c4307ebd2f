// Shared, reference-counted bytes. Written by their creator, and immutable once shared.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "frazil/base/export.h"

namespace frazil {

class FRAZIL_EXPORT Buffer {
 public:
  // An allocated buffer may be read and written this far past its end. A borrowed one may not.
  static constexpr size_t kPadding = 64;

  Buffer() = default;
  static Buffer allocate(size_t bytes);  // Uninitialised, aligned to 64 bytes.
  static Buffer zeroed(size_t bytes);
  static Buffer copy_of(const void* data, size_t bytes);
  // Memory that `owner` keeps alive. It does not count against the budget.
  static Buffer borrow(const void* data, size_t bytes, std::shared_ptr<const void> owner);

  Buffer(const Buffer& other) noexcept
      : header_(other.header_), data_(other.data_), size_(other.size_) {
    if (header_ != nullptr) header_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Buffer(Buffer&& other) noexcept
      : header_(std::exchange(other.header_, nullptr)),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(header_, other.header_);
    data_ = other.data_;
    size_ = other.size_;
    return *this;
  }
  ~Buffer() {
    if (header_ != nullptr) release();
  }

  explicit operator bool() const { return header_ != nullptr; }
  size_t size() const { return size_; }
  uint8_t* data() const { return data_; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

  Buffer slice(size_t offset, size_t bytes) const {
    Buffer part = *this;
    part.data_ += offset;
    part.size_ = bytes;
    return part;
  }

  bool shares_block_with(const Buffer& other) const { return header_ == other.header_; }
  // Whether this is the only reference to an allocated block, which may then be overwritten.
  bool is_exclusive() const;
  // The counted size of the whole block that this buffer keeps alive.
  size_t block_size() const { return header_ != nullptr ? header_->block_size : 0; }

 private:
  struct Header {
    std::atomic<size_t> references;
    size_t block_size;  // Zero when borrowed.
    std::shared_ptr<const void> owner;
  };

  void release() noexcept;

  Header* header_ = nullptr;
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace frazil
