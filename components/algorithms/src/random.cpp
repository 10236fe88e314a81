#include <kufunc/algorithms/random.hpp>
#include <kufunc/core/text.hpp>

namespace kufunc::detail {

void throw_no_integers(std::int64_t low, std::int64_t high) {
  throw ValueError(
      concat("integers: low, which is ", low, ", must be less than high, which is ", high));
}

}  // namespace kufunc::detail
