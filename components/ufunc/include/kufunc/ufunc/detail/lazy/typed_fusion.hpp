#pragma once

#include <kufunc/call/fusion.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/ufunc/detail/expression.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_nodes.hpp>

#include <array>

namespace kufunc::detail {

/// Checks the data wherever the mask would let it be used, and selects nothing.
template <class B>
struct CheckBody {
  using Inputs = B::Inputs;
  using Outputs = Tuple<bool>;

  B body;
  DataFault* fault;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Inputs& leaves) const {
    if (check_node<decltype(B::root)::Leaves::size>(body.mask, leaves, fault) &&
        is_selected(body, leaves))
      check_node<0>(body.root, leaves, fault);
    return false;
  }
  KOKKOS_FORCEINLINE_FUNCTION Outputs operator()(const Inputs& /*leaves*/) const { return {}; }
};

/// Room for the leaves of a call's operands.
template <std::size_t Held, std::size_t Outputs = 1>
struct CallLeaves {
  static_assert(Held <= max_leaves,
                "kufunc: the lazy operands of one call read at most 56 arrays.");

  static_assert(Held > max_leaves || Held + Outputs <= max_operands,
                "kufunc: a call has at most 64 operands.");

  explicit CallLeaves(std::string_view name) : collector(name, storage.data()) {}
  CallLeaves(const CallLeaves&) = delete;
  CallLeaves& operator=(const CallLeaves&) = delete;

  std::array<LazyLeaf, Held> storage;
  LeafCollector collector;
};

/// `B` is an ExpressionBody, and `Space` the `KernelSpace`.
template <class Space, class B, bool IsChecked, bool NeedsTermLoop = false>
class TypedFusion final : public Fusion {
  static constexpr bool checks =
      IsChecked && ((decltype(B::root)::traits | decltype(B::mask)::traits) & checks_data) != 0;

 public:
  TypedFusion(const B& body, const LeafCollector& collector)
      : Fusion(collector.leaves()), body_{body} {}

  const B& body() const { return body_; }

 private:
  Fused attach(TableBinding& attachment) override {
    attach_node(body_.root, attachment);
    attach_node(body_.mask, attachment);
    Fused fused{.body = &body_, .leaves = {}, .is_masked = MaskedBody<B>};
    if constexpr (NeedsTermLoop) fused.run = &compute_elements<B>;
    return fused;
  }

  bool has_checks() const override { return checks; }

  void find_fault([[maybe_unused]] const Call& call,
                  [[maybe_unused]] std::span<const ArrayRef> arrays,
                  [[maybe_unused]] DataFault* fault) const override {
    if constexpr (checks)
      run<Space, Kernels::strided_only>(call.exec, concat(call.name, "::check"),
                                        CheckBody<B>{body_, fault}, arrays);
  }

  ElementBody<B> body_;
};

}  // namespace kufunc::detail
