#pragma once

#include <kufunc/registry/any_ufunc.hpp>
#include <kufunc/ufunc/detail/results.hpp>

#include <functional>
#include <memory>
#include <span>
#include <utility>

// Gives an erased ufunc or gufunc the execution space that a Registry's entry has.
namespace kufunc::detail {

using AllocateResult = std::function<AnyOperand(const Call& call, DType dtype, const Shape& shape)>;

template <class Space, class Erased>
class ErasedCallable final : public Callable<Space> {
  using Results = Callable<Space>::Results;

 public:
  explicit ErasedCallable(Erased ufunc) : ufunc_(std::move(ufunc)) {}

  const Description& description() const override { return ufunc_.description; }

  Resolution resolve(std::span<const AnyOperand> inputs, const Options& options) const override {
    return ufunc_.resolve(inputs, options);
  }

  Results call(Verb verb, const Space& exec, std::span<const AnyOperand> inputs,
               const Options& options) const override {
    Results results;
    ufunc_.call(verb, &exec, inputs, options,
                [&](const Call& call, DType dtype, const Shape& shape) {
                  using Traits = ResultTraits<Space, TypeList<>>;
                  return AnyOperand(
                      results.emplace_back(allocate_any_result<Traits>(exec, call, dtype, shape)));
                });
    return results;
  }

 private:
  Erased ufunc_;
};

template <class Space, class Erased>
AnyUfunc<Space> entry_for(Erased ufunc) {
  return AnyUfunc<Space>(std::make_shared<const ErasedCallable<Space, Erased>>(std::move(ufunc)));
}

}  // namespace kufunc::detail
