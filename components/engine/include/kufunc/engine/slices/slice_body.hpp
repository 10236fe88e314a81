#pragma once

#include <kufunc/core/slot.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/engine/slices/grouping.hpp>
#include <kufunc/engine/slices/poison.hpp>
#include <kufunc/engine/slices/slice_core.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/views/detail/describe.hpp>

namespace kufunc::detail {

/// What a body keeps of one operand.
template <class C>
struct OperandState {
  FixedRankLayout<C::rank> slice_layout;

  OperandState(const PlanOperand& /*operand*/, const SliceLayout& layout)
      : slice_layout(FixedRankLayout<C::rank>::of(layout)) {}

  /// `Alone` says that one thread has the slice to itself, and so may work on a local copy.
  template <bool Alone>
  KOKKOS_FORCEINLINE_FUNCTION auto slice(void* data) const {
    using Slice = std::conditional_t<(Alone && C::is_small), LocalSlice<C>, SliceInPlace<C>>;
    return Slice(data, slice_layout);
  }
};

/// An input without axes arrives by value. It may be a scalar, which travels in the body.
template <class T>
struct OperandState<Core<const T>> {
  FixedRankLayout<0> slice_layout;
  bool is_scalar;
  Slot<T> scalar;

  OperandState(const PlanOperand& operand, const SliceLayout& /*layout*/)
      : is_scalar(operand.is_scalar) {
    if (is_scalar) std::memcpy(static_cast<void*>(&scalar), operand.data, sizeof(T));
  }

  struct ScalarSlice {
    T value;
    KOKKOS_FORCEINLINE_FUNCTION const T& argument() const { return value; }
    KOKKOS_FORCEINLINE_FUNCTION void finish() const {}
  };

  template <bool Alone>
  KOKKOS_FORCEINLINE_FUNCTION ScalarSlice slice(void* data) const {
    if (is_scalar) return {scalar.value};
    return {*static_cast<const T*>(data)};
  }
};

/// Calls a functor on one slice of each operand, and on that slice's scratch arrays. `Operands` and
/// `Scratch` are lists of Cores.
template <class Functor, class Operands, class Scratch = TypeList<>,
          class = std::make_index_sequence<Operands::size>,
          class = std::make_index_sequence<Scratch::size>>
class SliceBody;

template <class Functor, class... C, class... W, std::size_t... I, std::size_t... S>
class SliceBody<Functor, TypeList<C...>, TypeList<W...>, std::index_sequence<I...>,
                std::index_sequence<S...>> {
 public:
  using Operands = TypeList<C...>;
  using Pointers = Kokkos::Array<std::byte*, sizeof...(C)>;
  static constexpr bool has_scratch = sizeof...(W) > 0;
  static constexpr std::uint64_t read_operands = ((std::uint64_t{C::is_read} << I) | ...);

  SliceBody(const Functor& functor, const SliceCall& call)
      : functor_(functor),
        operands_{{OperandState<C>(call.plan.operands[I], call.layouts[I])}...},
        scratch_{{FixedRankLayout<W::rank>::of({call.scratch[S], {}})}...} {
    ScratchPacker packer;
    ((scratch_offsets_[S] = packer.add(element_count(call.scratch[S]), sizeof(typename W::Element),
                                       alignof(typename W::Element))),
     ...);
    scratch_bytes_ = packer.pitch();
  }

  /// The scratch of one slice, which is also the distance to that of the next.
  KOKKOS_FUNCTION std::int64_t scratch_bytes() const { return scratch_bytes_; }

  /// Tells the body that it will get copies of operand `Index`, which have this layout.
  template <std::size_t Index>
  void lay_out(const SliceLayout& layout) {
    auto& slice_layout = get<Index>(operands_).slice_layout;
    slice_layout = slice_layout.of(layout);
  }

  /// `team` is nothing, or whoever shares the slice, which the functor gets first.
  template <class... Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Pointers& data,
                                              [[maybe_unused]] std::byte* scratch,
                                              const Team&... team) const {
    constexpr bool alone = sizeof...(Team) == 0;
    Tuple<decltype(get<I>(operands_).template slice<alone>(nullptr))...> slices{
        {get<I>(operands_).template slice<alone>(data[I])}...};
    if constexpr (poisons_outputs && (Kokkos::is_team_handle_v<Team> && ...))
      poison_unread(slices, scratch, team...);
    invoke(team..., get<I>(slices).argument()...,
           SliceInPlace<W, Kokkos::LayoutRight>(scratch + scratch_offsets_[S], get<S>(scratch_))
               .argument()...);
    (get<I>(slices).finish(), ...);
  }

 private:
  template <class Slices, class... Team>
  KOKKOS_FUNCTION void poison_unread(Slices& slices, [[maybe_unused]] std::byte* scratch,
                                     const Team&... team) const {
    const auto thread = (std::size_t{0} + ... + static_cast<std::size_t>(team.team_rank()));
    const auto threads = (std::size_t{1} * ... * static_cast<std::size_t>(team.team_size()));
    (poison<C>(get<I>(slices).argument(), thread, threads), ...);
    (poison<W>(SliceInPlace<W, Kokkos::LayoutRight>(scratch + scratch_offsets_[S], get<S>(scratch_))
                   .argument(),
               thread, threads),
     ...);
    (team.team_barrier(), ...);
  }

  /// Passes lvalues, so that the functor may take its Views by value or by any reference.
  template <class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void invoke(Args&&... args) const {
    functor_(args...);
  }

  Functor functor_;
  Tuple<OperandState<C>...> operands_;
  Tuple<FixedRankLayout<W::rank>...> scratch_;
  Kokkos::Array<std::int64_t, sizeof...(W)> scratch_offsets_{};
  std::int64_t scratch_bytes_ = 0;
};

}  // namespace kufunc::detail
