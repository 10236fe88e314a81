#pragma once

#include <kufunc/call/fusion.hpp>
#include <kufunc/call/leaf_collector.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_nodes.hpp>
#include <kufunc/ufunc/detail/lazy/unshifted.hpp>

#include <cstddef>

namespace kufunc::detail {

/// Checks an expression's data wherever its mask would let them be used.
template <class B>
struct ExpressionCheck {
  using Inputs = B::Inputs;

  B body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Inputs& leaves, DataFault* fault) const {
    if (check_node<decltype(B::root)::Leaves::size>(body.mask, leaves, fault) &&
        is_selected(body, leaves))
      check_node<0>(body.root, leaves, fault);
  }
};

/// Room for the leaves of a call's operands.
template <std::size_t Held, std::size_t Outputs = 1>
struct CallLeaves {
  static_assert(Held <= max_leaves,
                "kufunc: the lazy operands of one call read at most 120 arrays.");

  static_assert(Held > max_leaves || Held + Outputs <= max_kernel_arrays,
                "kufunc: a call with lazy operands reads and writes at most 128 arrays.");

  explicit CallLeaves(std::string_view name) : collector(name.data(), name.size(), set) {}
  CallLeaves(const CallLeaves&) = delete;
  CallLeaves& operator=(const CallLeaves&) = delete;

  LeafSet<any_rank, max_table_axes, Held> set;
  CallCollector collector;
};

/// A Launch whose functor is a whole Body.
template <class Space, class B, Kernels kernels = Kernels::all>
void launch_body(Executor exec, std::string_view name, const void* body,
                 std::span<const ArrayRef> arrays, bool /*may_copy*/) {
  run<Space, kernels>(exec, name, *static_cast<const B*>(body), arrays);
}

/// `B` is an ExpressionBody, and `Space` the `KernelSpace`.
template <class Space, class B, bool IsChecked, bool NeedsTermLoop = false>
class TypedFusion final : public Fusion {
  static constexpr bool checks =
      IsChecked && ((decltype(B::root)::traits | decltype(B::mask)::traits) & checks_data) != 0;
  static constexpr LeafUsage usage =
      decltype(B::root)::usage + decltype(B::mask)::usage.all_checked_if(true);

 public:
  template <std::size_t Held>
  TypedFusion(const B& body, LeafSet<any_rank, max_table_axes, Held>& set)
      : Fusion({set.leaves, Held}, set.extents.shape(), usage.loaded, usage.checked,
               check_launch()),
        body_{body} {}

  /// The Launch of an elementwise call, whose functor is this object.
  static void launch(Executor exec, std::string_view name, const void* fusion,
                     std::span<const ArrayRef> arrays, bool /*may_copy*/) {
    const auto& self = *static_cast<const TypedFusion*>(fusion);
    const B& body = self.body_;
    using Root = decltype(B::root);
    using Mask = decltype(B::mask);
    if constexpr (((Root::traits | Mask::traits) & has_shifts) != 0) {
      AxisShift shifts[Root::usage.held + Mask::usage.held];
      Unshifter unshifter{shifts, {}};
      auto root = unshifter.unshifted<0, 0>(body.root);
      auto mask = unshifter.unshifted<Root::usage.held, 0>(body.mask);
      using Plain = ExpressionBody<decltype(root), decltype(mask), typename B::Stored>;
      const Plain plain{root, mask};
      run_in_boxes(exec, name, self,
                   {.gathering = {&launch_body<Space, B, Kernels::strided_only>, &body},
                    .unshifted = {&launch_body<Space, Plain>, &plain},
                    .unshifted_inputs = unshifter.inputs,
                    .shifts = {shifts, unshifter.next}},
                   arrays);
    } else {
      run<Space>(exec, name, body, arrays);
    }
  }

 private:
  Fused attach(const CallLeaf* leaves, bool checks_exponents, DataFault& fault) override {
    const TableBinding<CallLeaf, DataFault> binding{leaves, checks_exponents, &fault};
    attach_node<0, 0>(body_.root, binding);
    attach_node<decltype(B::root)::usage.held, 0>(body_.mask, binding);
    Fused fused{.body = &body_, .leaves = {}, .is_masked = MaskedBody<B>};
    if constexpr (NeedsTermLoop) fused.run = &compute_elements<B>;
    return fused;
  }

  static CheckLaunch check_launch() {
    if constexpr (checks) {
      return [](Executor exec, std::string_view name, const void* body,
                std::span<const ArrayRef> arrays, DataFault* fault) {
        const ExpressionCheck<B> check{*static_cast<const decltype(body_)*>(body)};
        launch_check<Space, Kernels::strided_only, ExpressionCheck<B>>(exec, name, &check, arrays,
                                                                       fault);
      };
    } else {
      return nullptr;
    }
  }

  ElementBody<B> body_;
};

}  // namespace kufunc::detail
