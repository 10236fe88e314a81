#pragma once

#include <kufunc/engine/layout/plan.hpp>

#include <cstdint>
#include <functional>
#include <optional>

// How a plan is cut into a device's launches.
namespace kufunc::detail {

/// A part of one of a plan's axes: `extent` indices that lie `step` apart.
struct SubAxis {
  int axis;
  std::int64_t extent;
  std::int64_t step = 1;
};

using VisitPlan = std::function<void(const Plan&)>;

/// Cuts a plan in two along `choose_axis(plan)`, and so on with each part until that gives no axis.
void cut_plan(const Plan& plan, const std::function<std::optional<int>(const Plan&)>& choose_axis,
              const VisitPlan& visit);

/// Whether a kernel's 32-bit indices and offsets reach all of a plan.
bool fits_32_bits(const Plan& plan);

/// Cuts a plan into pieces that fit 32 bits. Each piece's start is computed here, in 64 bits, so
/// no kernel needs a 64-bit form.
void for_each_piece(const Plan& plan, const VisitPlan& visit);

/// As `for_each_piece`. If a large broadcast input would leave the cache before it is read again,
/// the pieces also repeat one block of it at a time.
void for_each_launch(const Plan& plan, const VisitPlan& visit);

}  // namespace kufunc::detail
