#pragma once

#include <kufunc/ufunc/detail/arguments.hpp>
#include <kufunc/ufunc/detail/erased_loop.hpp>
#include <kufunc/ufunc/detail/frame.hpp>
#include <kufunc/ufunc/detail/results.hpp>
#include <kufunc/ufunc/detail/scalars.hpp>

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

// Hands a call's C++ arguments to the compiled code that chooses a loop at run time.
namespace kufunc::detail {

template <class Loops, class Args>
class RunTimeCall {
  static constexpr std::size_t input_count = Args::Inputs::size + MasksOf<Args>::size;
  using OutputIndices = std::make_index_sequence<Loops::output_count>;

 public:
  RunTimeCall(std::string_view name, const Args& args, Casting default_casting)
      : args_(args), frame_(name, args), request_{{}, default_casting} {
    add_inputs(std::make_index_sequence<Args::Inputs::size>{});
    if constexpr (Args::template has<Option::where>) {
      add(args.template option<Option::where>()->mask, {Role::mask});
    }
    if constexpr (Args::template has<Option::out>) {
      add_outputs(args.template option<Option::out>()->arrays, OutputIndices{});
    }
    if constexpr (Args::template has<Option::dtype>) force(*args.template option<Option::dtype>());
    if constexpr (Args::template has<Option::casting>) {
      request_.casting = *args.template option<Option::casting>();
    }
  }

  /// For a typed call, the checks that its types cannot decide.
  void check() { ErasedCall(frame_.call(), Loops::table(), request_).check(); }

  Resolution resolve() { return resolve_call(frame_.call(), Loops::table(), request_); }

  auto run(std::span<const ErasedLoop> loops, const void* functor) {
    const ErasedCall call(frame_.call(), Loops::table(), request_);
    const ErasedLoop& loop = loops[call.loop()];
    if constexpr (Args::template has<Option::out>) {
      call.run(loop, functor);
    } else {
      const auto results = allocate(call, OutputIndices{});
      add_outputs(results, OutputIndices{});
      call.run(loop, functor);
      return as_returned(results);
    }
  }

 private:
  template <std::size_t... I>
  void add_inputs(std::index_sequence<I...> /*inputs*/) {
    (add(args_.template input<I>(), {Role::input, I}), ...);
  }

  template <class Arrays, std::size_t... O>
  void add_outputs(const Arrays& arrays, std::index_sequence<O...> /*outputs*/) {
    (add(get<O>(arrays), {Role::output, O}), ...);
  }

  template <ArrayView V>
  void add(const V& view, Position position) {
    Operand& operand = frame_.add(view, position);
    if constexpr (TypedView<V>)
      operand.stored = operand.type.dtype = Loops::template dtype<ValueOf<V>>;
  }

  template <WeakScalar Scalar>
  void add(const Scalar& scalar, Position position) {
    const auto value = value_of(scalar);
    void* const storage = &weak_values_[frame_.call().size()];
    std::memcpy(storage, &value, sizeof(value));
    Operand& operand = frame_.add_scalar(storage, sizeof(value), position);
    operand.type = static_input_type<Scalar>();
    operand.stored = dtype_of<decltype(value)>;
  }

  /// A `Typed` starts with its value.
  template <class Scalar>
  void add(const Scalar& scalar, Position position) {
    Operand& operand = frame_.add_scalar(&scalar, sizeof(Scalar), position);
    operand.stored = operand.type.dtype = Loops::template dtype<ValueOf<Scalar>>;
  }

  void force(DTypeOption option) { request_.forced = option.dtype; }

  template <class T>
  void force(StaticDTypeOption<T> /*option*/) {
    request_.forced = Loops::template dtype<T>;
  }

  template <std::size_t... O>
  auto allocate(const ErasedCall& call, std::index_sequence<O...> /*outputs*/) {
    using Traits = ResultTraits<typename Args::Space, typename Args::Inputs>;
    const auto result = [&](std::size_t output) {
      return allocate_any_result<Traits>(*args_.exec, frame_.call(), call.result_dtype(output),
                                         call.shape());
    };
    return Tuple<decltype(result(O))...>{{result(O)}...};
  }

  const Args& args_;
  Frame<typename Args::Space, input_count + Loops::output_count> frame_;
  std::array<Kokkos::complex<double>, input_count> weak_values_;
  LoopRequest request_;
};

}  // namespace kufunc::detail
