#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::test {

/// A SIMD pack as climate codes write one. It starts as NaN, and a copy to or from a misaligned
/// address, which vector instructions would not survive, also gives NaN.
template <int Size>
struct alignas(Size * sizeof(double)) Pack {
  KOKKOS_FUNCTION Pack() : Pack(Kokkos::Experimental::quiet_NaN_v<double>, 0) {}

  KOKKOS_FUNCTION Pack(double first, double step) {
    for (int i = 0; i < Size; ++i) lanes[i] = first + i * step;
  }

  KOKKOS_FUNCTION Pack(const Pack& other) { assign(other); }

  KOKKOS_FUNCTION Pack& operator=(const Pack& other) {
    if (this != &other) assign(other);
    return *this;
  }

  KOKKOS_FUNCTION friend Pack operator+(Pack a, const Pack& b) {
    for (int i = 0; i < Size; ++i) a.lanes[i] += b.lanes[i];
    return a;
  }

  bool operator==(const Pack&) const = default;

  double lanes[Size]{};

 private:
  KOKKOS_FUNCTION void assign(const Pack& other) {
    const volatile std::uintptr_t addresses =
        reinterpret_cast<std::uintptr_t>(this) | reinterpret_cast<std::uintptr_t>(&other);
    bool is_aligned = true;
    // A device's threads have stacks of less alignment, and no instruction that needs more.
    KOKKOS_IF_ON_HOST((is_aligned = addresses % (Size * sizeof(double)) == 0;))
    KOKKOS_IF_ON_DEVICE((is_aligned = addresses % (2 * sizeof(double)) == 0;))
    for (int i = 0; i < Size; ++i)
      lanes[i] = is_aligned ? other.lanes[i] : Kokkos::Experimental::quiet_NaN_v<double>;
  }
};

/// It is small enough to travel packed in words.
struct Tick {
  Tick() = default;
  KOKKOS_FUNCTION explicit Tick(int value) : count(static_cast<std::uint16_t>(value)) {}

  // NOLINTBEGIN(modernize-use-equals-default, *-unhandled-self-assignment, cert-oop54-cpp)
  KOKKOS_FUNCTION Tick(const Tick& other) : count(other.count) {}
  KOKKOS_FUNCTION Tick& operator=(const Tick& other) {
    count = other.count;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, *-unhandled-self-assignment, cert-oop54-cpp)

  KOKKOS_FUNCTION friend Tick operator+(const Tick& a, const Tick& b) {
    return Tick(a.count + b.count);
  }

  bool operator==(const Tick&) const = default;

  std::uint16_t count = 0;
};

struct Plus {
  template <class T>
  KOKKOS_FUNCTION T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

}  // namespace kufunc::test
