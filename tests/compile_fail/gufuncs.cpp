// Mistakes in making and calling a gufunc.
#include <string>

#include "fixtures.hpp"

struct Anything {
  template <class... Args>
  KOKKOS_FUNCTION void operator()(const Args&... /*args*/) const {}
};

struct alignas(128) Page {
  float value;
};

void first_of(ku::CoreView<const float, 1> values, float& first);

using Unary = void(float, float&);

constexpr auto total = ku::guvectorize<"(n)->()", Unary>("total", Anything{});
constexpr auto rows = ku::guvectorize<"(m,n)->(m)", Unary>("rows", Anything{});
constexpr auto unlisted = ku::guvectorize<"(n)->(n)">("unlisted", Anything{});
constexpr auto update =
    ku::guvectorize<"(n)->(n)", void(float, ku::inout<float>)>("update", Anything{});

void signatures() {
  // error: a signature needs a core in parentheses for each operand, as in (n),(n)->().
  ku::guvectorize<"n->()", Unary>("f", Anything{});
  // error: a signature needs commas between its cores, and -> before its outputs.
  ku::guvectorize<"(n)", Unary>("f", Anything{});
  // error: a core dimension is a name, a positive number, name? or name+number.
  ku::guvectorize<"(0)->()", Unary>("f", Anything{});
  // error: a core is a list of dimensions with commas between them, in parentheses.
  total.with_scratch<"(n n)", float>();
  // error: only a comma and another core may follow a signature's last core.
  ku::guvectorize<"(n)->()()", Unary>("f", Anything{});
  // error: an optional dimension must have its ? everywhere, and no offset.
  ku::guvectorize<"(n?)->(n)", Unary>("f", Anything{});
  // error: a number in a signature must be below 2^31.
  ku::guvectorize<"(2147483648)->()", Unary>("f", Anything{});
  // error: a signature has at most 32 cores, scratch included, 32 names, and 8 axes in a core.
  ku::team_guvectorize<"(n,n,n,n,n,n,n,n,n)->()", Unary>("f", Anything{});
}

void definitions() {
  // error: a gufunc is made from a struct or a lambda, since a device cannot call a function pointer.
  ku::guvectorize<"(n)->()", Unary>("f", &first_of);
  // error: a gufunc's loop returns void, and names its outputs last, as T& or ku::inout<T>.
  ku::guvectorize<"(n)->()", float(float)>("f", Anything{});
  // error: a gufunc's loop returns void, and names its outputs last, as T& or ku::inout<T>.
  ku::guvectorize<"(n)->()", void(float&, float)>("f", Anything{});
  // error: a gufunc's loop needs one type for each input and output of its signature.
  ku::guvectorize<"(n),(n)->()", Unary>("f", Anything{});
  // error: all loops of a gufunc must mark the same outputs as ku::inout.
  update.with_loops<void(double, double&)>();
  // error: with_sizes needs a function of a ku::CoreSizes&.
  total.with_sizes(3);
  // error: a gufunc must list its loops to join a Registry.
  ku::Registry<>().add(unlisted);
}

void functors() {
  // error: the functor has no const operator() for the inputs, outputs and scratch arrays: a View for each core, T for a () input, and T& for a () output.
  ku::guvectorize<"(n)->()", Unary>("f", Mirror{})(x);
  // error: the functor has no const operator() for a team and then the inputs, outputs and scratch arrays.
  ku::team_guvectorize<"(n)->()", Unary>("f", Mirror{})(x);
  // error: a scratch type must be copyable, with no destructor, and aligned to at most 64 bytes.
  total.with_scratch<"(n)", std::string>()(x);
  // error: a scratch type must be copyable, with no destructor, and aligned to at most 64 bytes.
  total.with_scratch<"(n)", Page>()(x);
}

void calls() {
  // error: a gufunc takes only the options out, dtype, casting, no_copy, unchecked, axis, axes, keepdims, team_size and upper.
  total(x, ku::where(mask));
  // error: ku::team_size is for a gufunc made by team_guvectorize.
  total(x, ku::team_size(4));
  // error: a gufunc takes ku::axis or ku::axes, not both.
  total(x, ku::axis(0), ku::axes({{0}}));
  // error: ku::axis needs a signature with one shared core dimension; use ku::axes.
  rows(x, ku::axis(0));
  // error: a gufunc's ku::axis names one axis.
  total(x, ku::axis(0, 1));
  // error: ku::keepdims needs inputs of one core rank, and outputs with no core axes.
  rows(x, ku::keepdims);
  // error: a gufunc must list its loops to take run-time types.
  unlisted(untyped, ku::out(x));
  // error: a gufunc that lists no loops needs ku::out, which gives its results their types.
  unlisted(x);
  // error: a gufunc with a ku::inout needs ku::out.
  update(x);
}

// A compiler reports each type of argument once, so each of these has its own.
template <int Case>
struct Real {
  operator double() const;
};

void integers(ku::CoreSizes& sizes) {
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::slice(x, 0, 0.5, 2.5);
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::select(x, 0, 1.5F);
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::flip(x, Real<0>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::moveaxis(x, 0, Real<1>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::transpose(x, Real<2>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::expand_dims(x, Real<3>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::broadcast_to(x, Real<4>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::broadcast_to(x, {2, Real<5>{}});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::Shape({2, Real<6>{}});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::axes({{Real<7>{}}});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  ku::team_size(Real<8>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  sizes.set("n", Real<9>{});
  // error: an axis, an index or a size must be an integer of at most 64 bits.
  untyped.extent(Real<10>{});
}
