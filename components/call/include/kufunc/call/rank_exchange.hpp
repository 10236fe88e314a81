#pragma once

#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/types/ranks.hpp>

#include <exception>
#include <functional>
#include <utility>

namespace kufunc::detail {

/// Throws ValueError if a result would have more elements than bins have room for.
void check_binned_terms(std::string_view name, std::int64_t elements);

/// What a rank brings to a reduction across ranks.
struct RankPartials {
  Executor exec;
  Shape shape;  ///< of the results
  DType dtype;  ///< of the loop
  std::int64_t partial_size;
  std::int64_t elements;  ///< of each result
  bool has_initial;
  bool is_binned;
  std::function<void(const Reduction&)> reduce;  ///< runs the call's own fold
};

/// One call's communication with the other MPI ranks. kufunc::mpi implements it.
class RankExchange {
 public:
  virtual ~RankExchange() = default;

  /// Returns `body(exchange)`, with a null one if `ranks` is null. If it throws, so do the others.
  template <class Body>
  static auto run(const Ranks* ranks, std::string_view name, const Body& body) {
    const std::unique_ptr<RankExchange> exchange = ranks == nullptr ? nullptr : ranks->begin_(name);
    try {
      return body(exchange.get());
    } catch (...) {
      if (exchange) exchange->fail(std::current_exception());
      throw;
    }
  }

  /// Only the first rank's initial value counts.
  virtual bool is_first() const = 0;

  /// Where this rank is to leave a Partial for each result.
  virtual ArrayRef reserve_partials(RankPartials own) = 0;

  /// Combines all ranks' Partials into `results`, which hold `dtype`.
  virtual void finish(const ArrayRef& results, DType dtype) = 0;

 protected:
  static Ranks ranks_with(Ranks::Begin begin) { return Ranks(std::move(begin)); }

  /// Tells the other ranks, if they are still waiting for this one.
  virtual void fail(const std::exception_ptr& error) = 0;
};

/// Returns `make()`, which precedes a call's exchange. If it throws, so do the other ranks, which
/// would otherwise wait for this one. `ranks` may be null.
auto made_or_failed_together(const Ranks* ranks, std::string_view name, const auto& make) {
  try {
    return make();
  } catch (...) {
    RankExchange::run(ranks, name, [](RankExchange*) { throw; });
    throw;
  }
}

}  // namespace kufunc::detail
