// Calls that have to stay right in a program that is compiled and linked with fast math. The test's
// own code cannot be trusted with a NaN, so values enter and leave as bits.
#include <kufunc/backend/subnormals.hpp>
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace {

namespace ku = kufunc;
using Space = Kokkos::DefaultExecutionSpace;
template <class T>
using Vector = Kokkos::View<T*, Kokkos::HostSpace>;

constexpr std::uint64_t magnitude_bits = ~std::uint64_t{0} >> 1;
constexpr std::uint64_t infinity_bits = std::uint64_t{0x7ff} << 52;

/// The numbers, and then the last of them again up to `length`.
Vector<double> doubles(std::initializer_list<const char*> texts, std::size_t length = 0) {
  const Vector<double> x("x", std::max(texts.size(), length));
  for (std::size_t i = 0; i < x.size(); ++i)
    x(i) = std::strtod(texts.begin()[std::min(i, texts.size() - 1)], nullptr);
  return x;
}

[[gnu::noinline]] std::uint64_t bits_at(const double* x) {
  const volatile auto* const bytes = reinterpret_cast<const volatile unsigned char*>(x);
  unsigned char copy[sizeof(double)];
  for (std::size_t i = 0; i < sizeof(double); ++i) copy[i] = bytes[i];
  std::uint64_t bits = 0;
  std::memcpy(&bits, copy, sizeof(bits));
  return (bits & magnitude_bits) > infinity_bits ? magnitude_bits : bits;
}

template <class Result>
auto on_host(const Result& result) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, result);
}

template <class Result>
bool holds(const Result& result, const char* text) {
  return bits_at(on_host(result).data()) == bits_at(doubles({text}).data());
}

int failures = 0;

void expect(bool is_right, const char* claim) {
  if (is_right) return;
  std::printf("false: %s\n", claim);
  ++failures;
}

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

void check_nans(const Space& exec, std::size_t length) {
  const auto x = doubles({"1", "nan", "3", "0"}, length);
  EXPECT(holds(ku::sum(exec, x, ku::where(ku::isfinite(exec, x))), "4"));
  EXPECT(holds(ku::max(exec, x), "nan"));
  EXPECT(holds(ku::fmax.reduce(exec, x), "3"));
  EXPECT(on_host(ku::argmin(exec, x))() == 1);
  EXPECT(holds(ku::max(exec, doubles({"-0", "0", "-0"}, length)), "0"));
  EXPECT(holds(ku::logaddexp.reduce(exec, Vector<double>("none", 0)), "-inf"));

  const auto cell = doubles({"nan"});
  ku::atomic::max(cell, 0, x(2));
  EXPECT(holds(cell, "nan"));
  ku::atomic::nanmax(cell, 0, x(2));
  ku::atomic::nanmax(cell, 0, x(1));
  EXPECT(holds(cell, "3"));
}

void check_reproducible(const Space& exec, std::size_t length) {
  const auto adds_to = [&](std::initializer_list<const char*> texts, const char* total) {
    const auto x = doubles(texts, length);
    const auto cell = doubles({"0"});
    ku::add.at(exec, cell, Vector<int>("zeros", x.size()), x, ku::reproducible);
    return holds(ku::sum(exec, x, ku::reproducible), total) && holds(cell, total);
  };
  EXPECT(adds_to({"0.1", "0.2", "0.3", "0"}, "0.6"));
  EXPECT(adds_to({"1e20", "1", "-1e20", "0"}, "1"));
  EXPECT(adds_to({"1", "nan", "0"}, "nan"));
  EXPECT(adds_to({"1", "-inf", "0"}, "-inf"));
  EXPECT(adds_to({"inf", "-inf", "0"}, "nan"));
  EXPECT(adds_to({"1e308", "1e308", "0"}, "inf"));
  EXPECT(adds_to({"0x1p-1074", "0x1p-1073", "0"}, "0x3p-1074"));
}

void check_subnormals_on_every_thread(const Space& exec) {
  const auto x = doubles({"0x1p-1074"}, 1 << 17);
  const bool flushed = ku::detail::flushes_subnormals();
  EXPECT(holds(ku::sum(exec, x, ku::reproducible), "0x1p-1057"));
  const Vector<float> least("least", 3);
  for (int i = 0; i < 3; ++i) least(i) = Kokkos::bit_cast<float>(1U);
  EXPECT(Kokkos::bit_cast<unsigned>(on_host(ku::sum(exec, least, ku::reproducible))()) == 3);
  EXPECT(ku::detail::flushes_subnormals() == flushed);
}

void check_lazy_rounding(const Space& exec, std::size_t length) {
  const auto x = doubles({"1"}, length);
  const auto result = doubles({"7"}, length);
  // Regrouped, this would be 1.
  ku::copy(exec, ku::lazy(x) + 1e20 - 1e20, ku::out(result));
  EXPECT(holds(result, "0"));
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  for (const std::size_t length : {4U, 10000U}) {
    check_nans(Space{}, length);
    check_reproducible(Space{}, length);
    check_lazy_rounding(Space{}, length);
  }
  check_subnormals_on_every_thread(Space{});
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
