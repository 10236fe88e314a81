#pragma once

#include <kufunc/algorithms/detail/compress_kernel.hpp>
#include <kufunc/algorithms/detail/selection.hpp>
#include <kufunc/views/subview.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

namespace kufunc {
namespace detail {

/// `Cell` is a rank-0 view.
template <class Cell, bool IsVariable>
struct CountOption {
  static constexpr Option option = Option::count;
  static constexpr bool is_variable = IsVariable;
  Cell cell;
};

/// Throws ShapeError unless an output has the `wanted` shape, or is longer along the axis.
void check_room(std::size_t position, const Shape& output, Shape wanted, int axis,
                bool knows_count);

template <class Args, class Keep, class... Arrays>
consteval bool check_compress(TypeList<Keep, Arrays...> /*inputs*/) {
  constexpr std::size_t outputs = OutputsOf<Args>::size;
  // clang-format off
  KUFUNC_REQUIRE((static_rank<Keep> == 1 && std::same_as<ValueOf<Keep>, bool>), "the mask of compress must be a vector of bool; ku::ravel flattens one.")
  KUFUNC_REQUIRE(((static_rank<Arrays> > 0) && ...), "this function needs arrays that have at least one axis.")
  KUFUNC_REQUIRE(outputs == 0 || (outputs == sizeof...(Arrays) && Args::template has<Option::count>), "compress fills the front of its outputs, so it needs one for each array, and ku::count(n).")
  return true;
  // clang-format on
}

template <class Space, class From, class To>
concept CopiesAsBytes =
    Builtin<ValueOf<From>> && std::same_as<ValueOf<From>, ValueOf<To>> &&
    Reaches<Space, typename From::memory_space> && Reaches<Space, typename To::memory_space>;

template <class Args, class Numbers = std::make_index_sequence<Args::Inputs::size - 1>>
class Compression;

/// Array `I` is input `I + 1`.
template <class Args, std::size_t... I>
class Compression<Args, std::index_sequence<I...>> {
  using Space = Args::Space;
  using Count = Args::template TypeOf<Option::count>;
  static constexpr std::string_view name = "compress";
  static constexpr bool may_wait = !requires { requires !Count::is_variable; };
  /// A host's kernels have ended when their launch returns.
  static constexpr bool knows_count = may_wait || RunsOnHost<Space>;

 public:
  explicit Compression(const Args& args)
      : args_(args),
        length_(shape_of_operand(args.template input<0>())[0]),
        axes_{check_selected_axis(name, I + 1, shape_of_operand(array<I>()), named_axis(args, 0),
                                  length_)...},
        flags_(pack_flags(name, args, args.template input<0>())),
        size_(count_or_length()),
        positions_(*args.exec, size_) {}

  auto results() const {
    if constexpr (sizeof...(I) == 1) {
      return deliver<InputAt<Args, 1>>(name, args_, kept<0>());
    } else {
      return std::tuple{deliver<InputAt<Args, I + 1>>(name, args_, kept<I>())...};
    }
  }

  void fill_outputs() const {
    const auto& outputs = args_.template option<Option::out>()->arrays;
    const auto& count = args_.template option<Option::count>()->cell;
    // A call that does not wait needs the same room on every backend.
    const std::int64_t room = may_wait ? size_ : length_;
    (check_room(I, shape_of(get<I>(outputs)),
                may_wait ? kept<I>().shape() : shape_of_operand(array<I>()), axes_[I], may_wait),
     ...);
    (check_output(name, get<I>(outputs), shape_of(get<I>(outputs)), I), ...);
    check_output(name, count, {}, sizeof...(I));
    if (!fits<ValueOf<std::remove_cvref_t<decltype(count)>>>(room))
      throw OverflowError(
          concat(name, ": the count may be ", room, ", which does not fit the type of ku::count"));
    const std::array written{describe_array(get<I>(outputs))...};
    check_distinct(name, written);

    // The arrays are stored one by one, so each must be sure to find its input, and to succeed.
    const auto is_overwritten = [&](const auto& x, std::size_t own) {
      return ((I < own && may_read(x, written[I])) || ...);
    };
    if constexpr (sizeof...(I) > 1) {
      if (((has_data_check<InputAt<Args, I + 1>> || is_overwritten(array<I>(), I)) || ...)) {
        const Tuple<Temporary<ValueOf<InputAt<Args, I + 1>>, Space>...> held{
            {{*args_.exec, element_count(kept<I>().shape())}}...};
        const auto dense = [](const auto& memory, const auto& x) {
          return memory.template view<static_rank<std::remove_cvref_t<decltype(x)>>>(
              x.shape(), dense_strides(x.shape(), order_of(x)));
        };
        (fill_with_kept<I>(dense(get<I>(held), kept<I>())), ...);
        (fill_front<I>(dense(get<I>(held), kept<I>()), get<I>(outputs)), ...);
        return store_count(count);
      }
    }
    (fill_with_kept<I>(get<I>(outputs)), ...);
    store_count(count);
  }

 private:
  template <std::size_t N>
  const auto& array() const {
    return args_.template input<N + 1>();
  }

  std::int64_t count_or_length() const {
    if constexpr (may_wait) {
      return fetch(name, *args_.exec, count_of<Space>(flags_));
    } else {
      return knows_count ? *flags_.count() : length_;
    }
  }

  /// Unless the count is known, this has room for all the elements, and only its front may be read.
  template <std::size_t N>
  auto kept() const {
    if (!std::exchange(has_positions_, true)) flags_.write_positions(positions_.data());
    return gathered(name, array<N>(), positions_.vector(), axes_[N]);
  }

  /// Without the count, a gather would spend as long on the room that is left as on the front.
  template <std::size_t N, class V>
  void fill_with_kept(const V& output) const {
    using X = InputAt<Args, N + 1>;
    if constexpr (!knows_count && RankedView<X>) {
      if constexpr (CopiesAsBytes<Space, X, V>) {
        const ArrayRef from = describe_array(array<N>());
        const ArrayRef to = describe_array(output);
        if (overlap(from, to) == Overlap::none && flags_.try_copy_kept_slices(from, to, axes_[N]))
          return;
      }
    }
    fill_front<N>(kept<N>(), output);
  }

  template <std::size_t N, class X, class V>
  void fill_front(const X& x, const V& output) const {
    const auto front = slice(StridedView(output), axes_[N], 0, size_);
    if constexpr (knows_count) {
      store(name, args_, x, front);
    } else {
      Shape along = Shape::filled(static_rank<X>, 1);
      along[axes_[N]] = size_;
      store(name, args_, x, front,
            where(numbered<static_rank<X>>(along) < count_of<Space>(flags_)));
    }
  }

  template <class Cell>
  void store_count(const Cell& cell) const {
    if constexpr (may_wait) {
      *cell.data() = static_cast<ValueOf<Cell>>(size_);
    } else {
      store(name, args_, lazy(count_of<Space>(flags_)).template astype<ValueOf<Cell>>(), cell);
    }
  }

  const Args& args_;
  std::int64_t length_;
  std::array<int, sizeof...(I)> axes_;
  PackedFlags flags_;
  std::int64_t size_;  ///< the count, or if that is not known the length
  Temporary<std::int64_t, Space> positions_;
  mutable bool has_positions_ = false;  ///< a copy of the kept slices does without them
};

template <class Space, class Array, class Output>
concept SuitsOnePass =
    static_rank<Array> == 1 && static_rank<Output> == 1 && !has_data_check<Array> &&
    Builtin<ValueOf<Array>> && std::same_as<ValueOf<Array>, ValueOf<Output>> &&
    Reaches<Space, typename Output::memory_space>;

/// Compresses vectors on a device in one kernel, if each output has room for all. Otherwise it
/// returns false, and has done nothing.
template <class Args, std::size_t... I>
bool try_one_pass([[maybe_unused]] const Args& args, std::index_sequence<I...> /*arrays*/) {
  using Space = Args::Space;
  if constexpr (!RunsOnHost<Space> && !has_data_check<InputAt<Args, 0>> &&
                (SuitsOnePass<Space, InputAt<Args, I + 1>,
                              typename OutputsOf<Args>::template At<I>> &&
                 ...)) {
    const auto keep = lazy(args.template input<0>());
    const auto arrays = tuple_of(lazy(args.template input<I + 1>())...);
    const auto& outputs = args.template option<Option::out>()->arrays;
    const auto& count = args.template option<Option::count>()->cell;
    using Count = ValueOf<std::remove_cvref_t<decltype(count)>>;
    const std::int64_t length = keep.extent(0);
    if (length == 0 || length > max_compressed_length || !fits<Count>(length) ||
        ((as_signed(get<I>(outputs).extent(0)) < length) || ...))
      return false;

    (check_selected_axis("compress", I + 1, get<I>(arrays).shape(), named_axis(args, 0), length),
     ...);
    (check_output("compress", get<I>(outputs), shape_of(get<I>(outputs)), I), ...);
    check_output("compress", count, {}, sizeof...(I));
    const std::array written{describe_array(slice(StridedView(get<I>(outputs)), 0, 0, length))...};
    check_distinct("compress", written);
    const Sharing sharing =
        std::max({sharing_of(keep, written), sharing_of(get<I>(arrays), written)...});
    if (sharing == Sharing::unfit) return false;
    compress_in_one_pass(*args.exec, sharing, keep, arrays, outputs, [&](const auto& total) {
      store("compress", args, lazy(total).template astype<Count>(), count);
    });
    return true;
  } else {
    return false;
  }
}

}  // namespace detail

/// Where `compress` puts the number of elements that it keeps. With a variable the call waits.
template <detail::Integer T>
detail::CountOption<StridedView<T, 0, Kokkos::HostSpace>, true> count(T& variable) {
  return {{&variable, {}, {}}};
}

/// With a rank-0 View it does not.
template <detail::RankedView V>
detail::CountOption<V, false> count(const V& cell) {
  static_assert(
      detail::rank_of<V> == 0 && detail::Integer<detail::ValueOf<V>> && detail::WritableView<V>,
      "kufunc: ku::count takes an integer variable, or a rank-0 View of one.");
  return {cell};
}

/// `compress([exec,] keep, arrays..., options...)` is NumPy's `a[keep]` for each array, along axis
/// 0 or `axis(i)`. It gives one result or a tuple, and waits. With `out` and `count` it fills the
/// front of each output instead, which may be its own input.
template <class... Args>
auto compress(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_algorithm<detail::Method::compress, Sorted>()) {
          if constexpr (!detail::check_compress<Sorted>(typename Sorted::Inputs{})) {
            return;
          } else if constexpr (Sorted::template has<detail::Option::out>) {
            if (!detail::try_one_pass(sorted, std::make_index_sequence<Sorted::Inputs::size - 1>{}))
              detail::Compression<Sorted>(sorted).fill_outputs();
          } else {
            return detail::Compression<Sorted>(sorted).results();
          }
        }
      },
      args...);
}

}  // namespace kufunc
