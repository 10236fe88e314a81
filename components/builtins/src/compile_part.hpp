#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "builtin_list.hpp"
#include "compiled_table.hpp"
#include "shared_loops.hpp"
#include "widening_sum.hpp"

namespace kufunc::detail {

enum class TablePart : std::uint8_t { loops, methods, products };

/// The build defines KUFUNC_BUILTIN_DTYPES as a list such as ":int32:float64:", or not at all.
consteval bool is_compiled([[maybe_unused]] DType dtype) {
#ifdef KUFUNC_BUILTIN_DTYPES
  const std::string_view listed = KUFUNC_BUILTIN_DTYPES;
  const std::string_view name = to_string(dtype);
  for (std::size_t at = 1; at < listed.size(); at = listed.find(':', at) + 1) {
    if (listed.substr(at, listed.find(':', at) - at) == name) return true;
  }
  return false;
#else
  return true;
#endif
}

template <DType dtype, class... Rest>
void refuse_loop(Executor /*exec*/, std::string_view name, Rest... /*rest*/) {
  throw_dtype_left_out(name, dtype);
}

template <DType dtype, class Work>
void refuse_work(const Work& work, const void* /*functor*/) {
  throw_dtype_left_out(work.name, dtype);
}

template <class Loop>
using FirstInput = LoopTypes<Loop>::Inputs::template At<0>;

/// Adds one part of the table for one `KernelSpace`.
template <class Space, TablePart part, DType... dtypes>
struct PartCompiler {
  template <class... Functions>
  void operator()(const Functions&... functions) const {
    (add(functions), ...);
  }

  template <class Op, Rule rule, class... Loops, class ReductionTraits>
  void add(const Ufunc<BuiltinFunctor<Op, rule>, InLibrary<TypeList<Loops...>>, ReductionTraits>&
               ufunc) const {
    constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;
    std::size_t index = 0;
    (add_loop<Op, rule, is_reorderable, Loops>(ufunc.name(), index++), ...);
  }

  template <class SignatureType, class Functor, class... Loops>
  void add(const Gufunc<SignatureType, Functor, InLibrary<TypeList<Loops...>>>& gufunc) const {
    std::size_t index = 0;
    (add_product<SignatureType, Functor, Loops>(gufunc.name(), index++), ...);
  }

  template <class Op, Rule rule, bool is_reorderable, class Loop>
  void add_loop([[maybe_unused]] std::string_view name, [[maybe_unused]] std::size_t index) const {
    using T = FirstInput<Loop>;
    constexpr DType dtype = dtype_of<T>;
    if constexpr (((dtype != dtypes) && ...)) {
      return;
    } else if constexpr (part == TablePart::loops && is_compiled(dtype)) {
      table.set(on_host, name, index, shared_loop<Space, Op, rule>(std::type_identity<Loop>{}));
    } else if constexpr (part == TablePart::loops) {
      table.set(on_host, name, index, ErasedLoop{&refuse_loop<dtype>, nullptr});
    } else if constexpr (is_compiled(dtype)) {
      using Functor = EquivalentFunctor<Op, rule, T>;
      MethodLoop loop = method_loop<Space, Functor, is_reorderable, LoopTypes<Loop>>();
      if constexpr (!on_host && std::same_as<Op, op::add> && Integer<T> && sizeof(T) == 8) {
        loop.reduce = &widening_sum<Space, Functor, T, false>;
        loop.scan = &widening_sum<Space, Functor, T, true>;
      }
      table.set(on_host, name, index, loop);
    } else {
      table.set(on_host, name, index,
                MethodLoop{.reduce = &refuse_work<dtype>,
                           .scan = &refuse_work<dtype>,
                           .scatter = &refuse_work<dtype>,
                           .cell = dtype,
                           .partial_size = sizeof(Partial<T>)});
    }
  }

  template <class SignatureType, class Functor, class Loop>
  void add_product([[maybe_unused]] std::string_view name,
                   [[maybe_unused]] std::size_t index) const {
    constexpr DType dtype = dtype_of<FirstInput<Loop>>;
    if constexpr (((dtype != dtypes) && ...)) {
      return;
    } else if constexpr (is_compiled(dtype)) {
      table.set(on_host, name, index, &launch_loop<Space, SignatureType, Functor, Loop>);
    } else {
      table.set(on_host, name, index, SliceLaunch{&refuse_work<dtype>});
    }
  }

  static constexpr bool on_host = RunsOnHost<Space>;

  CompiledTable& table;
};

template <class Space, TablePart part, DType... dtypes>
void compile_part_for(CompiledTable& table) {
  const PartCompiler<Space, part, dtypes...> compiler{table};
  if constexpr (part == TablePart::products) {
    with_builtin_products(compiler);
  } else {
    with_builtin_ufuncs(compiler);
  }
}

template <TablePart part, DType... dtypes>
void compile_part(CompiledTable& table) {
  compile_part_for<Kokkos::DefaultHostExecutionSpace, part, dtypes...>(table);
  if constexpr (!RunsOnHost<Kokkos::DefaultExecutionSpace>)
    compile_part_for<Kokkos::DefaultExecutionSpace, part, dtypes...>(table);
}

}  // namespace kufunc::detail
