#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/engine/layout/address.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/host/run_loop.hpp>

#include <algorithm>
#include <array>
#include <span>

KUFUNC_BEGIN_VECTOR_LOOPS

// The values of a reduction, scan or scatter may be computed by a Body, from several arrays, as
// they are needed. The Body then holds the mask as well.
namespace kufunc::detail {

/// Replaces `Stored`, the type of the values in memory, for values that a Body computes.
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
  const void* body = nullptr;  ///< an ElementBody; null if the values are an array
  std::span<const ArrayRef> leaves;
  int rank = 0;  ///< of the shape that the leaves broadcast to, whose axes are Indexers' origins
  bool is_masked = false;

  /// The host's loop. It writes each element and, if the Body is masked, a bool for it.
  decltype(RunLoop::function) run = nullptr;

  std::int64_t stride(const ArrayRef& leaf, int origin) const {
    return origin < 0 ? 0 : leaf.broadcast_stride(origin, rank);
  }

  /// Tells `Indexer::close` whether one axis continues another in every leaf.
  bool operator()(int inner, std::int64_t extent, int outer) const;

  /// The leaf that is most worth reading in order, broadcast to the whole shape.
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
  /// g++ does not vectorise a loop that copies a union.
  using Maybe = std::conditional_t<std::is_arithmetic_v<Element>, Element, Slot<Element>>;
  using Outputs = std::conditional_t<MaskedBody<B>, Tuple<Maybe, bool>, Tuple<Element>>;

  static constexpr bool has_own_loop = HasOwnLoop<B> && !MaskedBody<B>;
  /// SSE2 cannot turn comparisons of doubles into bools.
  static constexpr bool may_be_costly = MayBeCostly<B> || MaskedBody<B>;

  void selects() const = delete;

  Outputs operator()(const Inputs& inputs) const {
    if constexpr (MaskedBody<B> && PureBody<B>) {
      return {{alone_or_all(B::operator()(inputs))}, {B::selects(inputs)}};
    } else if constexpr (MaskedBody<B>) {
      if (!B::selects(inputs)) return {};
      return {{alone_or_all(B::operator()(inputs))}, {true}};
    } else {
      return {{alone_or_all(B::operator()(inputs))}};
    }
  }
};

/// The host's loop over an ElementBody. It prefetches, so that memory stays busy while the elements
/// are folded.
template <Body B>
void compute_elements(const void* body, std::byte* const* data, bool* /*selected*/,
                      std::int64_t count) {
  using Arrays = ElementBody<B>;
  constexpr auto sizes = []<class I, class... In, class O, class... Out>(
                             std::type_identity<IndexedTuple<I, In...>>,
                             std::type_identity<IndexedTuple<O, Out...>>) {
    return std::array<std::int64_t, sizeof...(In) + sizeof...(Out)>{sizeof(In)..., sizeof(Out)...};
  }(std::type_identity<typename Arrays::Inputs>{}, std::type_identity<typename Arrays::Outputs>{});
  constexpr std::int64_t piece = HostTuning::Reduce::fused_batch;
  for (std::int64_t first = 0; first < count; first += piece) {
    std::array<std::byte*, sizes.size()> starts;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      starts[i] = data[i] + first * sizes[i];
      if (i + Arrays::Outputs::size < sizes.size()) read_ahead(starts[i], piece * sizes[i]);
    }
    UnitStrideLoop<Arrays>::run(body, starts.data(), nullptr, std::min(piece, count - first));
  }
}

/// Reads the elements that a Body computes, in a kernel. See element_readers.hpp.
template <Body B, class Inputs = B::Inputs>
class FusedReader;

template <Body B, std::size_t... I, class... In>
class FusedReader<B, IndexedTuple<std::index_sequence<I...>, In...>> {
 public:
  using Loaded = B::Inputs;
  static constexpr bool is_masked = MaskedBody<B>;

  /// It points to an element of each leaf.
  using Cursor = Kokkos::Array<const std::byte*, sizeof...(In)>;

  explicit FusedReader(const Fused& fused)
      : body_(*static_cast<const ElementBody<B>*>(fused.body)), origin_{fused.leaves[I].data...} {
    for (int axis = 0; axis < fused.rank; ++axis)
      strides_[axis + 1] = {fused.stride(fused.leaves[I], axis)...};
  }

  KOKKOS_FORCEINLINE_FUNCTION const FusedReader& plain() const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION const Cursor& origin() const { return origin_; }

  template <class AnyIndexer>
  KOKKOS_FORCEINLINE_FUNCTION Cursor stepped(const Cursor& cursor, const AnyIndexer& indexer,
                                             std::int64_t steps) const {
    return along_origin(cursor, indexer.origin(), steps);
  }

  /// Moves along one axis of an Indexer.
  KOKKOS_FORCEINLINE_FUNCTION Cursor along(const Cursor& cursor, const auto& axis,
                                           std::int64_t steps) const {
    return along_origin(cursor, axis.origin, steps);
  }

  template <std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION Cursor moved(Cursor cursor, const Indexer<N>& indexer,
                                           std::int64_t index) const {
    indexer.locate(
        index, [&](const auto& axis, std::int64_t steps) { cursor = along(cursor, axis, steps); });
    return cursor;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Loaded load([[maybe_unused]] const Cursor& cursor) {
    return {{load_element<In>(cursor[I])}...};
  }
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<Slot<Loaded>, Count> load_several(
      const Kokkos::Array<Cursor, Count>& cursors) {
    Kokkos::Array<Slot<Loaded>, Count> loaded;
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) loaded[k] = load(cursors[k]);
    return loaded;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Loaded& inputs) const {
    return is_selected(body_, inputs);
  }
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Loaded& inputs) const {
    return alone_or_all(body_(inputs));
  }

 private:
  /// Moves along one axis of the shape that the leaves broadcast to.
  KOKKOS_FORCEINLINE_FUNCTION Cursor along_origin([[maybe_unused]] const Cursor& cursor,
                                                  [[maybe_unused]] int axis,
                                                  [[maybe_unused]] std::int64_t steps) const {
    return {(cursor[I] + steps * strides_[axis + 1][I])...};
  }

  B body_;
  Cursor origin_;
  /// Axis `a` is at `a + 1`. The first entry is zeros, for an indexer's axis that has no origin.
  Kokkos::Array<Kokkos::Array<std::int64_t, sizeof...(In)>, max_rank + 1> strides_{};
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
