#include <kufunc/call/core_sizes.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

namespace kufunc {

std::int64_t& CoreSizes::find(std::string_view name) const {
  for (std::size_t i = 0; i < cores_->dimension_count; ++i) {
    if (cores_->dimensions[i].name == name) return extents_[i];
  }
  throw ValueError(detail::concat(caller_, ": with_sizes names dimension ", name, ", which ",
                                  cores_->text, " does not have"));
}

std::int64_t CoreSizes::operator[](std::string_view name) const {
  const std::int64_t extent = find(name);
  if (extent != unknown) return extent;
  throw ValueError(
      detail::concat(caller_, ": with_sizes reads dimension ", name, ", which no input has"));
}

void CoreSizes::set(std::string_view name, detail::Int64Argument given) {
  const std::int64_t extent = given.get();
  std::int64_t& known = find(name);
  const auto refuse = [&](const auto&... reason) {
    throw ShapeError(detail::concat(caller_, ": with_sizes gives dimension ", name, " the extent ",
                                    extent, reason...));
  };
  if (extent < 0) refuse(", which is negative");
  if (extent > max_elements) refuse(", which is beyond 2^48");
  if (known != unknown && known != extent) refuse(", but it is ", known);
  known = extent;
}

}  // namespace kufunc
