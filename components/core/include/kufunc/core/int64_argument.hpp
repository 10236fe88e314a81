#pragma once

#include <kufunc/core/annotations.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

[[noreturn]] void throw_beyond_int64(std::uint64_t value);

/// An integer, or what stands for one, such as an enumerator or a `std::integral_constant`.
template <class T>
concept ActsAsInteger = requires(const T& value) {
  { +value } -> std::integral;
  requires sizeof(+value) <= sizeof(std::int64_t);
};

/// The type of a parameter that takes an axis, an index or an extent. A plain int64 would truncate
/// a real number, and take a `size_t` that has wrapped around as a count from the end.
class Int64Argument {
 public:
  template <std::convertible_to<std::int64_t> T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Int64Argument(const T& value)
      : value_(static_cast<std::int64_t>(value)) {
    static_assert(ActsAsInteger<T>,
                  "kufunc: an axis, an index or a size must be an integer of at most 64 bits.");
    if constexpr (std::unsigned_integral<T>) {
      KOKKOS_IF_ON_HOST((if (value_ < 0) throw_beyond_int64(static_cast<std::uint64_t>(value));))
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION constexpr std::int64_t get() const { return value_; }

 private:
  std::int64_t value_;
};

}  // namespace kufunc::detail
