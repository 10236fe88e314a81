#pragma once

#include <kufunc/core/name.hpp>
#include <kufunc/ufunc/detail/binding.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_nodes.hpp>

#include <array>
#include <cstddef>
#include <tuple>

namespace kufunc {

/// An array that is not stored, but computed inside the kernel that reads it. It shares ownership
/// of the Views that it is made from, and reads what they hold when it is used. Hold it as `auto`.
template <class Node, class Values, std::size_t Held, detail::ResultHints Hints>
class Lazy {
 public:
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }

  /// Converted to another element type, as under `casting::unsafe`.
  template <class T>
    requires(Values::size == 1)
  auto astype() const {
    using Loop = detail::LoopTypes<T(T)>;
    using Converted =
        Lazy<detail::LazyStep<detail::Unchanged, Loop, Node>, detail::TypeList<T>, Held, Hints>;
    return detail::LazyAccess::make<Converted>("astype", [&](detail::LeafCollector& collector) {
      return detail::bind_step<detail::LazyStep, Loop>(detail::Unchanged{}, detail::tuple_of(this),
                                                       collector);
    });
  }

  /// One of several results. Structured bindings give them too.
  template <std::size_t I>
    requires(Values::size > 1 && I < Values::size)
  auto get() const {
    using One = Lazy<detail::ResultNode<I, Node>, detail::TypeList<typename Values::template At<I>>,
                     Held, Hints>;
    return detail::LazyAccess::make<One>(step_.view(), [&](detail::LeafCollector& collector) {
      return detail::ResultNode<I, Node>{
          detail::Binding<Lazy>::template bind<void>(*this, {}, collector)};
    });
  }

 private:
  friend detail::LazyAccess;

  /// `bind(collector)` gives the node.
  template <class Bind>
  Lazy(std::string_view step, const Bind& bind) : step_(step), node_(gather(bind)) {}

  template <class Bind>
  Node gather(const Bind& bind) {
    detail::LeafCollector collector(step_.view(), leaves_.data());
    const Node node = bind(collector);
    shape_ = collector.shape();
    return node;
  }

  detail::Name step_;  ///< empty for a mere array
  std::array<detail::LazyLeaf, Held> leaves_;
  Shape shape_;
  Node node_;
};

}  // namespace kufunc

template <class Node, class Values, std::size_t Held, kufunc::detail::ResultHints Hints>
  requires(Values::size > 1)
struct std::tuple_size<kufunc::Lazy<Node, Values, Held, Hints>>
    : std::integral_constant<std::size_t, Values::size> {};

template <std::size_t I, class Node, class Values, std::size_t Held,
          kufunc::detail::ResultHints Hints>
struct std::tuple_element<I, kufunc::Lazy<Node, Values, Held, Hints>> {
  using type = kufunc::Lazy<kufunc::detail::ResultNode<I, Node>,
                            kufunc::detail::TypeList<typename Values::template At<I>>, Held, Hints>;
};
