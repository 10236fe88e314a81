#pragma once

#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/ufunc/detail/entry.hpp>

#include <memory>
#include <span>

namespace kufunc::detail {

/// A gufunc with its type erased, compiled for one `SliceSpace`.
struct ErasedGufunc {
  ErasedGufunc(std::string_view name, GufuncRules definition, std::span<const SliceLaunch> compiled,
               std::shared_ptr<const void> state);

  Resolution resolve(std::span<const AnyOperand> inputs, const Options& options) const;
  void call(Verb verb, Executor exec, std::span<const AnyOperand> inputs, const Options& options,
            const AllocateResult& allocate) const;

  Description description;
  GufuncRules rules;
  std::span<const SliceLaunch> loops;
  std::shared_ptr<const void> functor;
};

}  // namespace kufunc::detail
