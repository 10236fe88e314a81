#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/vendor_gemm.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/products/detail/product.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <optional>

namespace kufunc::detail {
namespace {

constexpr std::int64_t max_int = std::numeric_limits<int>::max();

/// A BLAS takes a matrix with unit stride along one axis, whose lines lie apart.
std::optional<GemmOperand> as_gemm_operand(const SliceCall& call, std::size_t i) {
  const PlanOperand& stack = call.plan.operands[i];
  const SliceLayout& matrix = call.layouts[i];
  const int along = matrix.strides[0] == 1 ? 0 : 1;
  const std::int64_t across = matrix.strides[1 - along];
  if (matrix.strides[along] != 1 || across < matrix.extents[along] || across > max_int ||
      stack.strides[0] < 0)
    return std::nullopt;
  return GemmOperand{stack.data, static_cast<int>(across), stack.strides[0] / stack.element_size,
                     along == 1};
}

template <class Tuning>
std::int64_t min_side(bool copies) {
  return copies ? Tuning::min_copied_vendor_side : Tuning::min_vendor_side;
}

/// Each operand suits a BLAS. If C is row-major, this computes its transpose, from the transposes
/// of B and A.
void run_gemms(const SliceCall& call, DType dtype) {
  std::array<GemmOperand, 3> operands{};
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i] = as_gemm_operand(call, i).value_or(GemmOperand{});
  const int swap = operands[2].is_transposed ? 1 : 0;
  for (GemmOperand& operand : operands)
    operand.is_transposed = operand.is_transposed != (swap == 1);
  const Shape& c = call.layouts[2].extents;

  const auto run = [&](std::byte* const* data, std::int64_t count) {
    const auto operand = [&](int i) {
      GemmOperand moved = operands[static_cast<std::size_t>(i)];
      moved.data = data[i];
      return moved;
    };
    vendor_gemm(call.exec, {dtype, static_cast<int>(c[swap]), static_cast<int>(c[1 - swap]),
                            static_cast<int>(call.layouts[0].extents[1]), static_cast<int>(count),
                            operand(swap), operand(1 - swap), operand(2)});
  };
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    for_each_run(call.plan, first, last, std::cref(run));
  };
  with_instance(call.exec, [&](const auto& exec) {
    // A few products are left to the library's own threads.
    if (runs_on_host(call.exec) && call.slice_count() >= exec.concurrency()) {
      share_on_host(call.exec, call.name,
                    {"gemm", call.slice_count(), call.elements_per_slice(), 0}, std::cref(share));
    } else {
      run_as_kernel(exec, kernel_label(call.name, "gemm"),
                    [&] { share(0, call.slice_count(), nullptr); });
    }
  });
}

}  // namespace

bool run_in_vendor_library(const SliceCall& call, const Product& product, DType dtype) {
  const bool on_host = runs_on_host(call.exec);
  const auto [shortest, longest] = std::minmax({product.rows, product.depth, product.columns});
  const double run_work = static_cast<double>(call.plan.extents[0] * call.layouts[2].size()) *
                          static_cast<double>(product.depth);
  const bool has_short_runs =
      call.plan.rank() > 1 && run_work < DeviceTuning::Products::min_vendor_run_work;
  if (!has_vendor_gemm(call.exec) || std::max(longest, call.plan.extents[0]) > max_int ||
      (!on_host && has_short_runs))
    return false;

  std::uint64_t copied = 0;
  for (std::size_t i = 0; i < call.layouts.size(); ++i) {
    if (as_gemm_operand(call, i)) continue;
    if (!can_make_dense(call, i)) return false;
    copied |= std::uint64_t{1} << i;
  }
  if (shortest < (on_host ? min_side<HostTuning::Products>(copied != 0)
                          : min_side<DeviceTuning::Products>(copied != 0)))
    return false;
  constexpr std::uint64_t factors = 0b011;
  with_dense_slices(call, copied, factors,
                    [&](const SliceCall& piece) { run_gemms(piece, dtype); });
  return true;
}

}  // namespace kufunc::detail
