#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/vendor_gemm.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/products/detail/product.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <optional>

namespace kufunc::detail {
namespace {

constexpr std::int64_t max_int = std::numeric_limits<int>::max();

/// A BLAS takes a matrix with unit stride along one axis, whose lines lie apart.
std::optional<GemmOperand> as_gemm_operand(const PlanOperand& stack, std::int64_t rows,
                                           std::int64_t columns, MatrixStrides strides) {
  const bool is_transposed = strides.row != 1;
  const std::int64_t along = is_transposed ? strides.column : strides.row;
  const std::int64_t across = is_transposed ? strides.row : strides.column;
  if (along != 1 || across < (is_transposed ? columns : rows) || across > max_int ||
      stack.strides[0] < 0)
    return std::nullopt;
  return GemmOperand{stack.data, static_cast<int>(across), stack.strides[0] / stack.element_size,
                     is_transposed};
}

/// If C is row-major, this computes its transpose, from the transposes of B and A.
std::optional<Gemm> as_gemm(const Plan& plan, const Product& product, DType dtype) {
  auto a = as_gemm_operand(plan.operands[0], product.rows, product.depth, product.a);
  auto b = as_gemm_operand(plan.operands[1], product.depth, product.columns, product.b);
  auto c = as_gemm_operand(plan.operands[2], product.rows, product.columns, product.c);
  if (!a || !b || !c ||
      std::max({product.rows, product.depth, product.columns, plan.extents[0]}) > max_int)
    return std::nullopt;
  const auto rows = static_cast<int>(product.rows);
  const auto columns = static_cast<int>(product.columns);
  const auto depth = static_cast<int>(product.depth);
  if (!c->is_transposed) return Gemm{dtype, rows, columns, depth, 0, *a, *b, *c};
  for (GemmOperand* operand : {&*a, &*b, &*c}) operand->is_transposed = !operand->is_transposed;
  return Gemm{dtype, columns, rows, depth, 0, *b, *a, *c};
}

}  // namespace

bool run_in_vendor_library(const SliceCall& call, const Product& product, DType dtype) {
  const bool on_host = runs_on_host(call.exec);
  const std::int64_t min_side =
      on_host ? HostTuning::Products::min_vendor_side : DeviceTuning::Products::min_vendor_side;
  if (std::min({product.rows, product.depth, product.columns}) < min_side ||
      !has_vendor_gemm(call.exec))
    return false;
  const std::optional<Gemm> gemm = as_gemm(call.plan, product, dtype);
  const double run_work = static_cast<double>(call.plan.extents[0] * call.layouts[2].size()) *
                          static_cast<double>(product.depth);
  const bool has_short_runs =
      call.plan.rank() > 1 && run_work < DeviceTuning::Products::min_vendor_run_work;
  if (!gemm || (!on_host && has_short_runs)) return false;

  const bool is_swapped = product.c.row != 1;
  const auto run = [&](std::byte* const* data, std::int64_t count) {
    Gemm part = *gemm;
    part.count = static_cast<int>(count);
    part.a.data = data[is_swapped ? 1 : 0];
    part.b.data = data[is_swapped ? 0 : 1];
    part.c.data = data[2];
    vendor_gemm(call.exec, part);
  };
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    for_each_run(call.plan, first, last, std::cref(run));
  };
  with_instance(call.exec, [&](const auto& exec) {
    // A few products are left to the library's own threads.
    if (on_host && call.slice_count() >= exec.concurrency()) {
      share_on_host(call.exec, call.name,
                    {"gemm", call.slice_count(), call.elements_per_slice(), 0}, std::cref(share));
    } else {
      run_as_kernel(exec, kernel_label(call.name, "gemm"),
                    [&] { share(0, call.slice_count(), nullptr); });
    }
  });
  return true;
}

}  // namespace kufunc::detail
