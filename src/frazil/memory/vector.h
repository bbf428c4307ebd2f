// A growable array of plain values in counted memory. Use it, not std::vector, for anything whose
// size follows the data. New elements are uninitialised unless a value is given.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>

#include "frazil/base/export.h"
#include "frazil/memory/buffer.h"

namespace frazil {

template <typename T>
class FRAZIL_EXPORT Vector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Vector() = default;
  explicit Vector(size_t size) : buffer_(Buffer::allocate(size * sizeof(T))), size_(size) {}
  Vector(size_t size, T value) : Vector(size) { std::fill_n(data(), size, value); }
  Vector(Vector&& other) noexcept
      : buffer_(std::move(other.buffer_)), size_(std::exchange(other.size_, 0)) {}
  Vector& operator=(Vector&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t capacity() const { return buffer_.size() / sizeof(T); }
  T* data() { return buffer_.as<T>(); }
  const T* data() const { return buffer_.as<T>(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void reserve(size_t count) {
    if (count > capacity()) reallocate(std::max(count, capacity() * 2));
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void resize(size_t size, T value) {
    const size_t old_size = size_;
    resize(size);
    if (size > old_size) std::fill(data() + old_size, end(), value);
  }
  void clear() { size_ = 0; }
  void push_back(T value) {
    if (size_ == capacity()) reallocate(std::max<size_t>(16, size_ * 2));
    data()[size_++] = value;
  }
  // Adds `count` elements and returns the first of them.
  T* extend(size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void append(std::span<const T> values) {
    std::copy(values.begin(), values.end(), extend(values.size()));
  }

  // The elements so far, which stay valid while this vector only grows.
  Buffer share() const {
    return buffer_ ? buffer_.slice(0, size_ * sizeof(T)) : Buffer::allocate(0);
  }
  // Gives up the elements, leaving this vector empty.
  Buffer release() {
    Buffer elements = share();
    *this = {};
    return elements;
  }

 private:
  [[gnu::noinline]] void reallocate(size_t count) {
    Buffer larger = Buffer::allocate(count * sizeof(T));
    if (size_ > 0) std::memcpy(larger.data(), data(), size_ * sizeof(T));
    buffer_ = std::move(larger);
  }

  Buffer buffer_;
  size_t size_ = 0;
};

}  // namespace frazil
