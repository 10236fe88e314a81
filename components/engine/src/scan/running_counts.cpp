#include <kufunc/engine/reduce/run_reduction.hpp>
#include <kufunc/engine/scan/running_counts.hpp>

namespace kufunc::detail {
namespace {

struct CountFold {
  using Term = std::int32_t;
  using Sum = Term;
  using Result = Term;
  [[maybe_unused]] static constexpr bool is_reorderable = true;

  KOKKOS_FUNCTION static Sum lift(Term term, std::int64_t /*place*/) { return term; }
  KOKKOS_FUNCTION Sum operator()(Sum a, Sum b) const { return a + b; }
  KOKKOS_FUNCTION static Result finish(Sum sum) { return sum; }
};

}  // namespace

void accumulate_counts(Executor exec, std::string_view name, std::int32_t* counts,
                       std::int64_t size) {
  Reduction scan;
  scan.exec = exec;
  scan.name = name;
  scan.scans = true;
  scan.value_size = sizeof(*counts);
  scan.values = scan.results = {reinterpret_cast<std::byte*>(counts), DType::int32};
  Tracks::Steps strides{};
  strides[track::values] = strides[track::results] = scan.value_size;
  scan.terms.add_axis(size, strides, track::values);
  scan.terms.close();
  scan.lines.close();
  with_kernel_space(exec, [&]<class Space>(std::type_identity<Space>) {
    run_fold<Space, true, std::int32_t>(CountFold{}, scan);
  });
}

}  // namespace kufunc::detail
