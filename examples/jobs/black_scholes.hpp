#pragma once

#include <kufunc/kufunc.hpp>

// Finance: the price and the delta of a European call, on a grid of strikes and expiries.
// It shows a ufunc with two results, broadcasting, and outputs that interleave in one array.
namespace black_scholes {

namespace ku = kufunc;

struct Call {
  template <class T>
  KOKKOS_FUNCTION static T normal(T x) {
    return ku::op::erfc{}(-x / Kokkos::numbers::sqrt2_v<T>) / 2;
  }

  template <class T>
  KOKKOS_FUNCTION void operator()(T spot, T strike, T expiry, T volatility, T rate, T& price,
                                  T& delta) const {
    const T spread = volatility * ku::op::sqrt{}(expiry);
    const T d1 =
        (ku::op::log{}(spot / strike) + (rate + volatility * volatility / 2) * expiry) / spread;
    delta = normal(d1);
    price = spot * delta - strike * ku::op::exp{}(-rate * expiry) * normal(d1 - spread);
  }
};

KUFUNC_CONSTANT auto call =
    ku::vectorize<void(float, float, float, float, float, float&, float&),
                  void(double, double, double, double, double, double&, double&)>("call", Call{});

struct Market {
  double spot;
  double volatility;
  double rate;
};

/// `quotes` has shape (strikes, expiries, 2), for the price and the delta.
void quote(const auto& exec, Market market, const auto& strikes, const auto& expiries,
           const auto& quotes) {
  call(exec, market.spot, ku::expand_dims(strikes, 1), expiries, market.volatility, market.rate,
       ku::out(ku::select(quotes, 2, 0), ku::select(quotes, 2, 1)));
}

}  // namespace black_scholes
