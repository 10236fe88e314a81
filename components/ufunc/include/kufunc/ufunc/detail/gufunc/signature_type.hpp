#pragma once

#include <kufunc/engine/slices/slice_core.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/detail/signature_parser.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

// A gufunc's signature and scratch, as types. No text reaches a kernel's type, where nvcc cannot
// have it: kernels get Cores, which hold only integers.
namespace kufunc::detail {

/// A string literal as a template argument.
template <std::size_t Size>
struct Text {
  char characters[Size]{};

  constexpr Text(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) characters[i] = literal[i];
  }
  constexpr std::string_view view() const { return {characters, Size - 1}; }
};

/// The arguments of one `with_scratch`.
template <Text shapes, class T>
struct ScratchOf {
  using Element = T;
  static constexpr std::string_view text = shapes.view();
};

template <class Scratch>
inline constexpr std::size_t scratch_array_count = [] {
  std::size_t count = 0;
  for (const char c : Scratch::text) count += c == '(' ? 1 : 0;
  return count;
}();

template <Text signature, bool OnTeams, class... Scratch>
struct SignatureType {
  static constexpr bool on_teams = OnTeams;

  template <class Added>
  using With = SignatureType<signature, OnTeams, Scratch..., Added>;

  static constexpr SignatureParser parser = [] {
    SignatureParser parsed(signature.view());
    (parsed.add_scratch(Scratch::text), ...);
    return parsed;
  }();
  static constexpr Cores cores = parser.cores();

  /// The element type of each scratch array.
  using ScratchElements =
      Joined<Repeated<typename Scratch::Element, scratch_array_count<Scratch>>...>;
};

template <class F>
concept SoundSignature = check_signature<F::parser.fault()>();

/// A call may drop an optional dimension, so its extent is not static_extent even if it is a
/// number.
consteval int static_extent_of(const Cores& cores, std::size_t i, std::size_t axis) {
  const Dimension& dimension = cores.dimensions[cores.of[i].axes[axis].dimension];
  return dimension.optional ? dynamic_extent : static_cast<int>(dimension.static_extent);
}

template <class F, std::size_t I, class Marked,
          class Axes = std::make_index_sequence<F::cores.of[I].rank>>
struct CoreAt;
template <class F, std::size_t I, class Marked, std::size_t... Axis>
struct CoreAt<F, I, Marked, std::index_sequence<Axis...>> {
  using type = Core<Marked, static_extent_of(F::cores, I, Axis)...>;
};

/// The Cores of a form from number `First` on, one for each of the marked types.
template <class F, std::size_t First, class Types, class = std::make_index_sequence<Types::size>>
struct CoresFrom;
template <class F, std::size_t First, class... Marked, std::size_t... I>
struct CoresFrom<F, First, TypeList<Marked...>, std::index_sequence<I...>> {
  using type = TypeList<typename CoreAt<F, First + I, Marked>::type...>;
};

template <class F>
using ScratchCores = CoresFrom<F, F::cores.operand_count(), typename F::ScratchElements>::type;

}  // namespace kufunc::detail
