#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/products/detail/block_sums.hpp>
#include <kufunc/products/detail/product.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

KUFUNC_BEGIN_VECTOR_LOOPS

// A host computes each element of C as a dot product.
namespace kufunc::detail {

template <class T>
class HostDots {
  using Sum = ProductSum<T>;
  using Tuning = HostTuning::Products;

 public:
  HostDots(const SliceCall& call, const Product& product)
      : call_(call), product_(product), plan_(plan_dots(call, product, operands_)) {}

  void run() const {
    const std::int64_t dots = element_count(plan_.extents);
    // A few long dots are cut into parts, so that every thread has some. The number of threads has
    // no say, and so does not change the result.
    const std::int64_t parts =
        dots >= Tuning::min_whole_dots
            ? 1
            : std::clamp<std::int64_t>(product_.depth / Tuning::min_part_length, 1,
                                       Tuning::max_parts);
    if (parts == 1) {
      const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
        add_up(first, last, 0, product_.depth,
               [](T& result, const Sum& sum) { result = convert<T>(sum); });
      };
      return share_on_host(call_.exec, call_.name, {"dots", dots, product_.depth},
                           std::cref(share));
    }

    std::vector<Sum> partial_sums(static_cast<std::size_t>(parts * dots));
    const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
      Sum* next = partial_sums.data() + first * dots;
      for (std::int64_t part = first; part < last; ++part) {
        add_up(0, dots, product_.depth * part / parts, product_.depth * (part + 1) / parts,
               [&](T& /*result*/, const Sum& sum) { *next++ = sum; });
      }
    };
    share_on_host(call_.exec, call_.name, {"dots", parts, product_.depth}, std::cref(share));
    const Sum* next = partial_sums.data();
    add_up(0, dots, 0, 0, [&](T& result, const Sum& /*empty*/) {
      const auto one_part = [&](std::int64_t part, std::int64_t /*end*/) {
        return next[part * dots];
      };
      result = convert<T>(cascade_sum<std::int64_t>(parts, 1, one_part));
      ++next;
    });
  }

 private:
  /// A dot has this many independent sums.
  static constexpr std::size_t width = Tuning::dot_sum_bytes / sizeof(Sum);
  static constexpr std::int64_t block_length = max_chain_length * std::int64_t{width};
  static constexpr std::int64_t max_side_by_side = Tuning::max_side_by_side;

  /// Calls `take(element of C, sum of its products from begin to end)` for some dots, in order.
  template <class Take>
  void add_up(std::int64_t first, std::int64_t last, std::int64_t begin, std::int64_t end,
              const Take& take) const {
    const bool interleave = dots_interleave(plan_, product_);
    const auto run = [&](std::byte* const* data, std::int64_t count) {
      const auto at = [&](std::size_t i, std::int64_t dot) {
        return reinterpret_cast<T*>(data[i]) + dot * step(i);
      };
      Uninitialized<Sum, max_side_by_side> sums;
      for (std::int64_t start = 0; start < count; start += max_side_by_side) {
        const std::int64_t dots = std::min(max_side_by_side, count - start);
        const T* const a = at(0, start) + begin * product_.a.column;
        const T* const b = at(1, start) + begin * product_.b.row;
        if (interleave) {
          side_by_side(a, b, end - begin, dots, sums.items);
        } else {
          one_by_one(a, b, end - begin, dots, sums.items);
        }
        for (std::int64_t dot = 0; dot < dots; ++dot) take(*at(2, start + dot), sums.items[dot]);
      }
    };
    for_each_run(plan_, first, last, std::cref(run));
  }

  std::int64_t step(std::size_t i) const {
    return operands_[i].strides[0] / std::int64_t{sizeof(T)};
  }

  /// One operand of some dots that are summed side by side.
  struct Factors {
    const T* first;
    std::int64_t dot_step;
    std::int64_t depth_step;
  };

  /// Calls `loop(x_step, y_step)`, with constants in the cases that can be vectorised. The factors
  /// of real products have been swapped so that only x may be shared.
  template <class Loop>
  static void with_steps(std::int64_t x, std::int64_t y, const Loop& loop) {
    constexpr std::integral_constant<std::int64_t, 0> zero;
    constexpr std::integral_constant<std::int64_t, 1> one;
    if (x == 1 && y == 1) return loop(one, one);
    if (x == 0 && y == 1) return loop(zero, one);
    if constexpr (Complex<T>) {
      if (x == 1 && y == 0) return loop(one, zero);
    }
    loop(x, y);
  }

  void side_by_side(const T* a, const T* b, std::int64_t length, std::int64_t dots,
                    Sum* sums) const {
    Uninitialized<Sum, cascade_levels * max_side_by_side> levels;
    const auto add = [&](int level) {
      const Sum* const held = levels.items + level * dots;
      std::transform(sums, sums + dots, held, sums, std::plus<Sum>{});
    };
    const auto store = [&](int level) { std::copy_n(sums, dots, levels.items + level * dots); };
    for (std::int64_t k = 0; k == 0 || k < length; k += max_chain_length) {
      chain_side_by_side(a + k * product_.a.column, b + k * product_.b.row,
                         std::min<std::int64_t>(max_chain_length, length - k), dots, sums);
      end_block(k / max_chain_length, length - k <= max_chain_length, add, store);
    }
  }

  void chain_side_by_side(const T* a, const T* b, std::int64_t length, std::int64_t dots,
                          Sum* sums) const {
    std::fill_n(sums, dots, Sum{});
    Factors left{a, step(0), product_.a.column};
    Factors right{b, step(1), product_.b.row};
    if (!Complex<T> && right.dot_step == 0) std::swap(left, right);
    with_steps(left.dot_step, right.dot_step, [&](auto x_step, auto y_step) {
      const auto products_at = [&](std::int64_t k) {
        return [x = factors(left.first + k * left.depth_step, x_step, product_.conjugates_a),
                y = factors(right.first + k * right.depth_step, y_step, false)](std::int64_t dot) {
          return x(dot) * y(dot);
        };
      };
      const auto add = [&](auto... product_of_dot) {
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::int64_t dot = 0; dot < dots; ++dot) sums[dot] += (product_of_dot(dot) + ...);
      };
      // Four products at a time spare most of the loads and stores of the sums.
      std::int64_t k = 0;
      for (; k + 4 <= length; k += 4)
        add(products_at(k), products_at(k + 1), products_at(k + 2), products_at(k + 3));
      for (; k < length; ++k) add(products_at(k));
    });
  }

  /// Returns a function from a dot to its factor. A factor that all dots share is loaded once
  /// here, since g++ would not hoist that load.
  template <class Step>
  static auto factors(const T* first, [[maybe_unused]] Step apart, bool conjugates) {
    if constexpr (std::same_as<Step, std::integral_constant<std::int64_t, 0>>) {
      return [shared = as_factor(*first, conjugates)](std::int64_t /*dot*/) { return shared; };
    } else {
      return [=](std::int64_t dot) { return as_factor(first[dot * apart], conjugates); };
    }
  }

  void one_by_one(const T* a, const T* b, std::int64_t length, std::int64_t dots, Sum* sums) const {
    // The cascade stays out of the loop over short dots, which would notice its few instructions.
    if (length <= block_length) return blocks_one_by_one(a, b, length, dots, sums);
    for (std::int64_t dot = 0; dot < dots; ++dot, a += step(0), b += step(1)) {
      sums[dot] = cascade_sum(length, block_length, [&](std::int64_t k, std::int64_t end) {
        Sum sum{};
        blocks_one_by_one(a + k * product_.a.column, b + k * product_.b.row, end - k, 1, &sum);
        return sum;
      });
    }
  }

  void blocks_one_by_one(const T* a, const T* b, std::int64_t length, std::int64_t dots,
                         Sum* sums) const {
    const auto all = [&](auto a_step, auto b_step) {
      for (std::int64_t dot = 0; dot < dots; ++dot, a += step(0), b += step(1))
        sums[dot] = block(a, a_step, b, b_step, length);
    };
    constexpr std::integral_constant<std::int64_t, 1> one;
    product_.a.column == 1 && product_.b.row == 1 ? all(one, one)
                                                  : all(product_.a.column, product_.b.row);
  }

  Sum block(const T* a, auto a_step, const T* b, auto b_step, std::int64_t length) const {
    const auto product = [&, conjugates = product_.conjugates_a](std::int64_t k) {
      return as_factor(a[k * a_step], conjugates) * as_factor(b[k * b_step]);
    };
    Sum sum{};
    std::int64_t k = 0;
    if (length >= 2 * std::int64_t{width}) {
      std::array<Sum, width> lanes{};
      for (; k + std::int64_t{width} <= length; k += std::int64_t{width}) {
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::size_t lane = 0; lane < width; ++lane)
          lanes[lane] += product(k + as_signed(lane));
      }
      sum = std::reduce(lanes.begin(), lanes.end());
    }
    for (; k < length; ++k) sum += product(k);
    return sum;
  }

  const SliceCall& call_;
  const Product& product_;
  std::array<PlanOperand, 3> operands_;
  Plan plan_;
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
