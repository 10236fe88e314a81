#pragma once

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

// Each element of C as a dot product, on a host.
namespace kufunc::detail {

template <class T>
class HostDots {
  using Sum = SumOf<T>;

 public:
  HostDots(const SliceCall& call, const Product& product)
      : call_(call), product_(product), plan_(plan_dots(call, product, streams_)) {}

  void run() const {
    const std::int64_t dots = element_count(plan_.extents);
    // A few long dots are cut into parts, so that every thread has some. The number of threads has
    // no say, and so does not change the result.
    const std::int64_t parts =
        dots >= 64 ? 1 : std::clamp<std::int64_t>(product_.depth / shortest_part, 1, 256);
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
  /// Independent sums, which fill four vector registers.
  static constexpr std::size_t width = 64 / sizeof(Sum);
  static constexpr std::int64_t block_terms = longest_chain * std::int64_t{width};
  static constexpr std::int64_t shortest_part = 16384;
  static constexpr std::int64_t max_side_by_side = 1024;

  /// Calls `take(element of C, sum of its terms from begin to end)` for some dots, in order.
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
    return streams_[i].strides[0] / std::int64_t{sizeof(T)};
  }

  /// Calls `loop(x_step, y_step)`, with constants in the cases that can be vectorised.
  template <class Loop>
  static void with_steps(std::int64_t x, std::int64_t y, const Loop& loop) {
    constexpr std::integral_constant<std::int64_t, 0> zero;
    constexpr std::integral_constant<std::int64_t, 1> one;
    if (x == 1 && y == 1) return loop(one, one);
    if (x == 0 && y == 1) return loop(zero, one);
    if (x == 1 && y == 0) return loop(one, zero);
    loop(x, y);
  }

  void side_by_side(const T* a, const T* b, std::int64_t terms, std::int64_t dots,
                    Sum* sums) const {
    Uninitialized<Sum, cascade_levels * max_side_by_side> levels;
    const auto add = [&](int level) {
      const Sum* const held = levels.items + level * dots;
      std::transform(sums, sums + dots, held, sums, std::plus<Sum>{});
    };
    const auto store = [&](int level) { std::copy_n(sums, dots, levels.items + level * dots); };
    for (std::int64_t k = 0; k == 0 || k < terms; k += longest_chain) {
      chain_side_by_side(a + k * product_.a.column, b + k * product_.b.row,
                         std::min<std::int64_t>(longest_chain, terms - k), dots, sums);
      end_block(k / longest_chain, terms - k <= longest_chain, add, store);
    }
  }

  void chain_side_by_side(const T* a, const T* b, std::int64_t terms, std::int64_t dots,
                          Sum* sums) const {
    std::fill_n(sums, dots, Sum{});
    with_steps(step(0), step(1), [&](auto a_step, auto b_step) {
      const auto terms_at = [&](std::int64_t k) {
        return [x = factors(a + k * product_.a.column, a_step, product_.conjugates_a),
                y = factors(b + k * product_.b.row, b_step, false)](std::int64_t dot) {
          return x(dot) * y(dot);
        };
      };
      const auto add = [&](auto... term_of) {
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::int64_t dot = 0; dot < dots; ++dot) sums[dot] += (term_of(dot) + ...);
      };
      // Four terms at a time spare most of the loads and stores of the sums.
      std::int64_t k = 0;
      for (; k + 4 <= terms; k += 4)
        add(terms_at(k), terms_at(k + 1), terms_at(k + 2), terms_at(k + 3));
      for (; k < terms; ++k) add(terms_at(k));
    });
  }

  /// Gives each dot's factor. One that all share is loaded once, which g++ would not see to.
  template <class Step>
  static auto factors(const T* first, [[maybe_unused]] Step apart, bool conjugates) {
    if constexpr (std::same_as<Step, std::integral_constant<std::int64_t, 0>>) {
      return [shared = term(*first, conjugates)](std::int64_t /*dot*/) { return shared; };
    } else {
      return [=](std::int64_t dot) { return term(first[dot * apart], conjugates); };
    }
  }

  void one_by_one(const T* a, const T* b, std::int64_t terms, std::int64_t dots, Sum* sums) const {
    // The cascade stays out of the loop over short dots, which would notice its few instructions.
    if (terms <= block_terms) return blocks_one_by_one(a, b, terms, dots, sums);
    for (std::int64_t dot = 0; dot < dots; ++dot, a += step(0), b += step(1)) {
      sums[dot] = cascade_sum(terms, block_terms, [&](std::int64_t k, std::int64_t end) {
        Sum sum{};
        blocks_one_by_one(a + k * product_.a.column, b + k * product_.b.row, end - k, 1, &sum);
        return sum;
      });
    }
  }

  void blocks_one_by_one(const T* a, const T* b, std::int64_t terms, std::int64_t dots,
                         Sum* sums) const {
    const auto all = [&](auto a_step, auto b_step) {
      for (std::int64_t dot = 0; dot < dots; ++dot, a += step(0), b += step(1))
        sums[dot] = block(a, a_step, b, b_step, terms);
    };
    constexpr std::integral_constant<std::int64_t, 1> one;
    product_.a.column == 1 && product_.b.row == 1 ? all(one, one)
                                                  : all(product_.a.column, product_.b.row);
  }

  Sum block(const T* a, auto a_step, const T* b, auto b_step, std::int64_t terms) const {
    const auto product = [&, conjugates = product_.conjugates_a](std::int64_t k) {
      return term(a[k * a_step], conjugates) * term(b[k * b_step]);
    };
    Sum sum{};
    std::int64_t k = 0;
    if (terms >= 2 * std::int64_t{width}) {
      std::array<Sum, width> lanes{};
      for (; k + std::int64_t{width} <= terms; k += std::int64_t{width}) {
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::size_t lane = 0; lane < width; ++lane)
          lanes[lane] += product(k + as_signed(lane));
      }
      sum = std::reduce(lanes.begin(), lanes.end());
    }
    for (; k < terms; ++k) sum += product(k);
    return sum;
  }

  const SliceCall& call_;
  const Product& product_;
  std::array<PlanOperand, 3> streams_;
  Plan plan_;
};

}  // namespace kufunc::detail
