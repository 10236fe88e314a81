#pragma once

#include <kufunc/kufunc.hpp>

#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace jobs {

namespace ku = kufunc;

using Numbers = std::vector<double>;

/// Some numbers as a row-major array, which lasts as long as they do.
template <class Vector>
ku::AnyView<Kokkos::HostSpace> as_array(Vector& numbers, const ku::Shape& shape) {
  return {numbers.data(), ku::DType::float64, shape, ku::dense_strides(shape)};
}

template <class View, class... Extents>
View view_of(const Numbers& numbers, Extents... extents) {
  const View view("input", static_cast<std::size_t>(extents)...);
  ku::copy(as_array(numbers, ku::broadcast_shapes(view)), ku::out(view));
  return view;
}

template <class View>
Numbers numbers_in(const View& view) {
  Numbers numbers(static_cast<std::size_t>(view.size()));
  ku::copy(ku::AnyView(view), ku::out(as_array(numbers, ku::broadcast_shapes(view))));
  return numbers;
}

/// Prints results, and counts those that are not the reference values.
class Checker {
 public:
  /// Each may be out by `absolute`, plus `relative` times its size.
  void operator()(const char* what, const Numbers& found, const Numbers& expected, double absolute,
                  double relative = 0) {
    bool agrees = found.size() == expected.size();
    std::printf("    %-28s", what);
    for (std::size_t i = 0; agrees && i < found.size(); ++i) {
      if (i < 6) std::printf(" %.8g", found[i]);
      agrees = std::abs(found[i] - expected[i]) <= absolute + relative * std::abs(expected[i]) ||
               (std::isnan(found[i]) && std::isnan(expected[i]));
    }
    std::puts(agrees ? "" : "  WRONG");
    wrong_ += agrees ? 0 : 1;
  }

  int wrong() const { return wrong_; }

 private:
  int wrong_ = 0;
};

/// Makes a job of `run(exec, check)`.
template <class Run>
std::function<void(Checker&)> on_every_space(const Run& run) {
  return [run](Checker& check) {
    const auto on = [&](const auto& exec) {
      std::printf("  on %s\n", exec.name());
      run(exec, check);
    };
    using Host = Kokkos::DefaultHostExecutionSpace;
    on(Kokkos::DefaultExecutionSpace{});
    if constexpr (!std::is_same_v<Host, Kokkos::DefaultExecutionSpace>) on(Host{});
#ifdef KOKKOS_ENABLE_SERIAL
    if constexpr (!std::is_same_v<Host, Kokkos::Serial>) on(Kokkos::Serial{});
#endif
  };
}

using Jobs = std::map<std::string, std::function<void(Checker&)>>;

Jobs textbook_jobs();
Jobs numpy_jobs();

}  // namespace jobs
