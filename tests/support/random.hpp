#pragma once

#include <catch2/catch_message.hpp>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <random>
#include <string>

namespace kufunc::test {

/// The standard distributions differ between libraries, and a seed has to mean one case everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }

  /// Both ends are included.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(most - least + 1));
  }

  bool one_in(int chances) { return between(1, chances) == 1; }

  template <class Range>
  auto pick(const Range& choices) {
    return std::data(choices)[between(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

inline std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

/// Runs `check` on consecutive seeds. KUFUNC_TEST_SEED gives the first, and KUFUNC_TEST_CASES their
/// number. Returns whether at least the usual number ran, without which coverage means nothing.
inline bool for_each_seed(std::uint64_t usual_cases, const std::function<void(Random&)>& check) {
  const std::uint64_t first = from_environment("KUFUNC_TEST_SEED", 1);
  const std::uint64_t cases = from_environment("KUFUNC_TEST_CASES", usual_cases);
  for (std::uint64_t seed = first; seed != first + cases; ++seed) {
    INFO("repeat with KUFUNC_TEST_SEED=" << seed << " KUFUNC_TEST_CASES=1");
    Random random(seed);
    check(random);
  }
  return cases >= usual_cases;
}

}  // namespace kufunc::test
