#pragma once

#include <kufunc/core/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// What a signature says, and the rules that need no more than that. They are constexpr because a
// typed call uses them to find the ranks of its results.
namespace kufunc::detail {

/// Inputs, outputs and scratch arrays together.
inline constexpr std::size_t max_cores = 32;
inline constexpr std::size_t max_dimensions = 32;

/// A name, or a number, that stands for one extent wherever it appears.
struct Dimension {
  std::string_view name;
  std::int64_t static_extent = 0;  ///< the extent, if the name is a number
  bool optional = false;
};

/// An axis whose extent is that of a dimension, plus `offset`.
struct CoreAxis {
  std::uint8_t dimension = 0;
  std::int32_t offset = 0;
};

struct CoreAxes {
  std::size_t rank = 0;
  std::array<CoreAxis, max_rank> axes{};

  constexpr const CoreAxis* begin() const { return axes.data(); }
  constexpr const CoreAxis* end() const { return begin() + rank; }
};

struct Cores {
  std::string_view text;
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  std::size_t count = 0;  ///< the inputs, the outputs, then the scratch arrays
  std::array<CoreAxes, max_cores> of{};
  std::size_t dimension_count = 0;
  std::array<Dimension, max_dimensions> dimensions{};

  constexpr std::size_t operand_count() const { return input_count + output_count; }

  /// Whether operands `first` to `last` all have that many core axes.
  constexpr bool have_rank(std::size_t first, std::size_t last, std::size_t rank) const {
    for (std::size_t i = first; i < last; ++i) {
      if (of[i].rank != rank) return false;
    }
    return true;
  }

  constexpr bool outputs_are_scalars() const { return have_rank(input_count, operand_count(), 0); }

  constexpr bool allows_keepdims() const {
    return have_rank(0, input_count, of[0].rank) && outputs_are_scalars();
  }

  /// Whether the operands have one dimension among them, and none has it twice.
  constexpr bool allows_axis() const {
    bool any = false;
    for (std::size_t i = 0; i < operand_count(); ++i) {
      if (of[i].rank > 1 || (of[i].rank == 1 && of[i].axes[0].dimension != 0)) return false;
      any = any || of[i].rank == 1;
    }
    return any;
  }
};

/// The optional dimensions that one call lacks.
class Dropped {
 public:
  /// `ranks` are those of the inputs, and of the outputs if they are given.
  constexpr Dropped(const Cores& cores, std::span<const int> ranks) {
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      for (const CoreAxis axis : cores.of[i]) {
        if (ranks[i] < rank_of(cores.of[i]) && cores.dimensions[axis.dimension].optional) {
          bits_ |= 1U << axis.dimension;
        }
      }
    }
  }

  constexpr bool has(std::size_t dimension) const { return (bits_ >> dimension & 1U) != 0; }

  /// How many of a core's axes the array has.
  constexpr int rank_of(const CoreAxes& core) const {
    int rank = 0;
    for (const CoreAxis axis : core) rank += has(axis.dimension) ? 0 : 1;
    return rank;
  }

 private:
  std::uint32_t bits_ = 0;
};

}  // namespace kufunc::detail
