#pragma once

#include <kufunc/core/int64_argument.hpp>
#include <kufunc/types/detail/cores.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace kufunc {
namespace detail {
class CoreBinding;
}

/// The extents of one call's dimensions, by name, as the function in `with_sizes` gets them.
class CoreSizes {
 public:
  /// Throws ValueError unless an input or `set` has given the dimension an extent.
  std::int64_t operator[](std::string_view name) const;

  /// Throws ValueError if there is no such dimension, and ShapeError if the extent is negative or
  /// the dimension has another already.
  void set(std::string_view name, detail::Int64Argument given);

 private:
  friend detail::CoreBinding;
  static constexpr std::int64_t unknown = -1;

  CoreSizes(std::string_view caller, const detail::Cores& cores, std::span<std::int64_t> extents)
      : caller_(caller), cores_(&cores), extents_(extents) {}

  std::int64_t& find(std::string_view name) const;

  std::string_view caller_;
  const detail::Cores* cores_;
  std::span<std::int64_t> extents_;
};

}  // namespace kufunc
