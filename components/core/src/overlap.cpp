#include <kufunc/core/overlap.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace kufunc::detail {
namespace {

/// Asks whether sum(step * x) can equal a target, each x an integer from 0 to its own limit.
/// Every question of overlap has this form, with strides as the steps.
class BoundedSum {
 public:
  /// Adds a term, keeping the terms sorted by falling step.
  void add(std::int64_t step, std::int64_t limit) {
    if (step == 0 || limit == 0) return;
    Term* const end = terms_.data() + count_;
    Term* const at = std::find_if(terms_.data(), end, [&](Term t) { return t.step <= step; });
    if (at != end && at->step == step) {
      at->limit += limit;
      return;
    }
    std::copy_backward(at, end, end + 1);
    *at = {step, limit};
    ++count_;
  }

  /// Adds the bytes within an element: the search need only land `slack` or less below the target.
  Overlap reaches(std::int64_t target, std::int64_t slack) {
    for (std::size_t i = count_; i-- > 0;) {
      terms_[i].reach = terms_[i + 1].reach + terms_[i].step * terms_[i].limit;
      terms_[i].divisor = std::gcd(terms_[i + 1].divisor, terms_[i].step);
      bound_trades(i);
    }
    slack_ = slack;
    if (search(0, target)) return Overlap::some;
    return budget_ < 0 ? Overlap::undecided : Overlap::none;
  }

 private:
  struct Term {
    std::int64_t step = 0;
    std::int64_t limit = 0;
    std::int64_t reach = 0;    ///< the largest sum of this term and those after it
    std::int64_t divisor = 0;  ///< what every such sum is a multiple of
    std::int64_t room_to_trade = 0;
    std::int64_t rest_after_trades = 0;
  };

  /// Some steps of a later term equal fewer steps of this one. While this one has room for them,
  /// sums that allow such a trade repeat others, so the later terms need not reach as far.
  void bound_trades(std::size_t i) {
    Term& term = terms_[i];
    for (std::size_t j = i + 1; j < count_; ++j) {
      const Term& later = terms_[j];
      const std::int64_t common = std::gcd(term.step, later.step);
      const std::int64_t kept = std::min(later.limit, term.step / common - 1);
      term.rest_after_trades += later.step * kept;
      if (kept < later.limit)
        term.room_to_trade = std::max(term.room_to_trade, later.step / common);
    }
  }

  bool search(std::size_t i, std::int64_t target) {
    const Term& term = terms_[i];
    if (target < 0 || target > term.reach + slack_) return false;
    if (i == count_) return true;
    if (target % term.divisor > slack_) return false;

    const auto rest = [&](std::int64_t x) {
      return term.limit - x >= term.room_to_trade ? term.rest_after_trades : terms_[i + 1].reach;
    };
    for (std::int64_t x = std::min(term.limit, target / term.step);
         x >= 0 && target - x * term.step <= rest(x) + slack_ && --budget_ >= 0; --x) {
      if (search(i + 1, target - x * term.step)) return true;
    }
    return false;
  }

  std::array<Term, 2 * max_rank + 1> terms_{};
  std::size_t count_ = 0;
  std::int64_t slack_ = 0;
  std::int64_t budget_ = 1'000'000;  // a few milliseconds
};

std::int64_t lowest_address(const ArrayRef& array) {
  return reinterpret_cast<std::intptr_t>(array.data) + array.lowest_offset();
}

/// Whether each axis steps over everything that the shorter strides cover, as in any slice of a
/// dense array.
bool axes_nest(const ArrayRef& array) {
  std::int64_t covered = array.element_size;
  for (const std::int64_t axis : axes_by_stride(array.strides)) {
    if (array.shape[axis] == 1) continue;
    if (std::abs(array.strides[axis]) < covered) return false;
    covered += std::abs(array.strides[axis]) * (array.shape[axis] - 1);
  }
  return true;
}

/// Whether two elements overlap whose indices first differ along `first`. The difference is then 1
/// or more along that axis, and of either sign along the later ones.
Overlap overlap_across(const ArrayRef& array, int first) {
  BoundedSum sum;
  sum.add(std::abs(array.strides[first]), array.shape[first] - 2);
  std::int64_t least = std::abs(array.strides[first]);
  for (int axis = first + 1; axis < array.shape.rank(); ++axis) {
    sum.add(std::abs(array.strides[axis]), 2 * (array.shape[axis] - 1));
    least -= std::abs(array.strides[axis]) * (array.shape[axis] - 1);
  }
  return sum.reaches(array.element_size - 1 - least, 2 * (array.element_size - 1));
}

}  // namespace

Overlap overlap(const ArrayRef& a, const ArrayRef& b) {
  if (element_count(a.shape) == 0 || element_count(b.shape) == 0) return Overlap::none;

  // A byte is shared if steps up from a's lowest and steps down from b's highest close the gap.
  const std::int64_t b_span = b.span();
  const std::int64_t gap = lowest_address(b) + b_span - 1 - lowest_address(a);
  if (gap < 0 || gap > a.span() + b_span - 2) return Overlap::none;

  BoundedSum sum;
  for (const ArrayRef* array : {&a, &b}) {
    for (int axis = 0; axis < array->shape.rank(); ++axis) {
      sum.add(std::abs(array->strides[axis]), array->shape[axis] - 1);
    }
  }
  return sum.reaches(gap, a.element_size + b.element_size - 2);
}

Overlap self_overlap(const ArrayRef& array) {
  if (element_count(array.shape) == 0 || axes_nest(array)) return Overlap::none;
  Overlap answer = Overlap::none;
  for (int axis = 0; axis < array.shape.rank() && answer != Overlap::some; ++axis) {
    if (array.shape[axis] == 1) continue;
    if (const Overlap found = overlap_across(array, axis); found != Overlap::none) answer = found;
  }
  return answer;
}

bool same_elements(const ArrayRef& input, const ArrayRef& output) {
  if (input.data != output.data || input.element_size != output.element_size) return false;
  const int rank = output.shape.rank();
  for (int axis = 0; axis < rank; ++axis) {
    if (input.broadcast_stride(axis, rank) != output.strides[axis]) return false;
  }
  return true;
}

}  // namespace kufunc::detail
