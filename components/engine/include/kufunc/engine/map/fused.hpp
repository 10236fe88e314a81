#pragma once

#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/host/run_loop.hpp>

#include <algorithm>
#include <array>
#include <span>

// The values of a reduction, scan or scatter may be computed by a Body, from several arrays, as
// they are needed. The Body then holds the mask as well.
namespace kufunc::detail {

/// Stands where a kernel would name the type in which its values are stored.
template <Body B>
struct ComputedBy {
  using Computation = B;
};

template <class Stored>
inline constexpr bool is_computed = false;
template <Body B>
inline constexpr bool is_computed<ComputedBy<B>> = true;

/// A Body and its inputs, as compiled code sees them.
struct Fused {
  const void* body = nullptr;  ///< a ElementBody; null if the values are an array
  std::span<const ArrayRef> leaves;
  int rank =
      0;  ///< of the shape that the leaves broadcast to, whose axes a Indexer's `origin` names
  bool is_masked = false;

  /// For a host: writes the Body's one result, or the Tuple of them, and then if it is masked a
  /// bool.
  decltype(RunLoop::function) run = nullptr;

  std::int64_t stride(const ArrayRef& leaf, int origin) const {
    return origin < 0 ? 0 : leaf.broadcast_stride(origin, rank);
  }

  /// For `Indexer::close`: whether one axis continues another in every leaf.
  bool operator()(int inner, std::int64_t extent, int outer) const;

  /// The leaf that is most worth reading in order, stretched to the whole shape.
  ArrayRef leader(const Shape& shape) const;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T alone_or_all(const IndexedTuple<std::index_sequence<0>, T>& results) {
  return get<0>(results);
}
template <class Results>
KOKKOS_FORCEINLINE_FUNCTION Results alone_or_all(const Results& results) {
  return results;
}

/// Turns a Body's mask into a second output, and several results into one.
template <Body B>
struct ElementBody : B {
  using Element = decltype(alone_or_all(std::declval<typename B::Outputs>()));
  using Inputs = B::Inputs;
  using Outputs = std::conditional_t<MaskedBody<B>, Tuple<Slot<Element>, bool>, Tuple<Element>>;

  void selects() const = delete;

  Outputs operator()(const Inputs& inputs) const {
    if constexpr (MaskedBody<B>) {
      if (!B::selects(inputs)) return {};
      return {{alone_or_all(B::operator()(inputs))}, {true}};
    } else {
      return {{alone_or_all(B::operator()(inputs))}};
    }
  }
};

/// The host's loop over a ElementBody. It reads ahead, so that memory stays busy while the elements
/// are then added.
template <Body B>
void compute_elements(const void* body, std::byte* const* data, bool* /*selected*/,
                      std::int64_t count) {
  using Arrays = ElementBody<B>;
  constexpr auto sizes = []<class I, class... In, class O, class... Out>(
                             std::type_identity<IndexedTuple<I, In...>>,
                             std::type_identity<IndexedTuple<O, Out...>>) {
    return std::array<std::int64_t, sizeof...(In) + sizeof...(Out)>{sizeof(In)..., sizeof(Out)...};
  }(std::type_identity<typename Arrays::Inputs>{}, std::type_identity<typename Arrays::Outputs>{});
  // Short enough that reading ahead is spread through the loop, and long enough to repay a call.
  constexpr std::int64_t piece = 256;
  for (std::int64_t first = 0; first < count; first += piece) {
    std::array<std::byte*, sizes.size()> starts;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      starts[i] = data[i] + first * sizes[i];
      if (i + Arrays::Outputs::size < sizes.size()) read_ahead(starts[i], piece * sizes[i]);
    }
    UnitStrideLoop<Arrays>::run(body, starts.data(), nullptr, std::min(piece, count - first));
  }
}

/// What a kernel has in the place of a FusedReader, if its values are an array.
struct NoReader {
  explicit NoReader(const Fused& /*fused*/) {}
};

template <Body B, class Inputs = B::Inputs>
class FusedReader;

template <Body B, std::size_t... I, class... In>
class FusedReader<B, IndexedTuple<std::index_sequence<I...>, In...>> {
 public:
  using Inputs = B::Inputs;

  /// An element of each leaf.
  using Cursor = Kokkos::Array<const std::byte*, sizeof...(In)>;

  explicit FusedReader(const Fused& fused)
      : body_(*static_cast<const ElementBody<B>*>(fused.body)), origin_{fused.leaves[I].data...} {
    for (int axis = 0; axis < fused.rank; ++axis)
      strides_[axis + 1] = {fused.stride(fused.leaves[I], axis)...};
  }

  KOKKOS_FORCEINLINE_FUNCTION const Cursor& origin() const { return origin_; }

  /// So many steps along one of the shape's axes.
  KOKKOS_FORCEINLINE_FUNCTION Cursor moved([[maybe_unused]] const Cursor& cursor,
                                           [[maybe_unused]] int axis,
                                           [[maybe_unused]] std::int64_t steps) const {
    return {(cursor[I] + steps * strides_[axis + 1][I])...};
  }

  /// On by the element of a walk that has this number.
  template <std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION Cursor moved(Cursor cursor, const Indexer<N>& walk,
                                           std::int64_t index) const {
    walk.locate(index, [&](const auto& axis, std::int64_t steps) {
      cursor = moved(cursor, axis.origin, steps);
    });
    return cursor;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Inputs load([[maybe_unused]] const Cursor& cursor) {
    return {{load_element<In>(cursor[I])}...};
  }
  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Inputs& inputs) const {
    return is_selected(body_, inputs);
  }
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Inputs& inputs) const {
    return alone_or_all(body_(inputs));
  }

 private:
  B body_;
  Cursor origin_;
  /// The first is for an axis that is none of the shape's.
  Kokkos::Array<Kokkos::Array<std::int64_t, sizeof...(In)>, max_rank + 1> strides_{};
};

template <class Stored>
struct ReaderOf : std::type_identity<NoReader> {};
template <Body B>
struct ReaderOf<ComputedBy<B>> : std::type_identity<FusedReader<B>> {};

template <class Stored>
using ReaderFor = ReaderOf<Stored>::type;

}  // namespace kufunc::detail
