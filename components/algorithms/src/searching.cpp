#include <kufunc/algorithms/searching.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>

namespace kufunc::detail {

void throw_bad_interpolation_tables(std::int64_t xp, std::int64_t fp) {
  if (xp == fp) throw ValueError("interp: the table is empty");
  throw ShapeError(concat("interp: xp has ", xp, " entries, but fp has ", fp));
}

void check_lookup_axes(std::string_view name, std::span<const Shape> axes, std::size_t inputs) {
  if (axes.size() == inputs + 1 &&
      std::ranges::all_of(axes, [](const Shape& own) { return own.rank() == 1; }))
    return;
  throw ValueError(concat(name, ": ku::axes must name one axis for each of the ", inputs,
                          " inputs, and one for the result"));
}

}  // namespace kufunc::detail
