#pragma once

#include <kufunc/math/detail/loop_lists.hpp>
#include <kufunc/math/detail/scalar_function.hpp>
#include <kufunc/ufunc/guvectorize.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>

// The kernels of linear algebra are compiled into the library, so a call compiles none.
namespace kufunc::detail {

enum class Lu : std::uint8_t { solve, inv, det, slogdet, factor };
enum class Substitution : std::uint8_t { triangular, cholesky, lu };
enum class Hermitian : std::uint8_t { cholesky, eigh, eigvalsh };
enum class Orthogonal : std::uint8_t { qr, svd, svdvals, lstsq, pinv };
enum class Vectors : std::uint8_t { norm, cross };

/// `dtype` is that of the first input.
void run_routine(Lu routine, DType dtype, const SliceCall& call);
void run_routine(Substitution routine, DType dtype, const SliceCall& call);
void run_routine(Hermitian routine, DType dtype, const SliceCall& call);
void run_routine(Orthogonal routine, DType dtype, const SliceCall& call);
void run_routine(Vectors routine, DType dtype, const SliceCall& call);

constexpr bool reads_either_triangle(Substitution routine) { return routine != Substitution::lu; }
constexpr bool reads_either_triangle(auto /*routine*/) { return false; }

template <auto routine, Rule promotion>
struct LinalgDispatcher : UfuncTraits {
  static constexpr bool is_dispatcher = true;
  static constexpr Rule rule = promotion;
  static constexpr bool takes_triangle = reads_either_triangle(routine);

  template <class Space, class T>
  static void run(const SliceCall& call) {
    run_routine(routine, dtype_of<T>, call);
  }

  /// Given no slices, a routine only sizes its scratch, which has the same shape in every loop.
  static void check_limits(const SliceCall& call)
    requires(!std::same_as<decltype(routine), Vectors>)
  {
    run_routine(routine, DType::float64, call);
  }
};

template <class T>
struct RealPartOf : std::type_identity<T> {};
template <Complex T>
struct RealPartOf<T> : std::type_identity<typename T::value_type> {};
template <class T>
using RealOf = RealPartOf<T>::type;

using MatrixTypes = Joined<TypeList<float, double>, ComplexTypes>;
using CrossTypes = Joined<IntegerTypes, MatrixTypes>;

// clang-format off
template <class T> using GivesOne = void(T, T&);
template <class T> using GivesTwo = void(T, T&, T&);
template <class T> using GivesSvd = void(T, T&, RealOf<T>&, T&);
template <class T> using GivesPivots = void(T, T&, std::int32_t&);
template <class T> using GivesReal = void(T, RealOf<T>&);
template <class T> using GivesOneAndReal = void(T, T&, RealOf<T>&);
template <class T> using GivesRealAndOne = void(T, RealOf<T>&, T&);
template <class T> using TakesTwo = void(T, T, T&);
template <class T> using TakesPivots = void(T, std::int32_t, T, T&);
template <class T> using TakesFour = void(T, T, T, T, T&);
// clang-format on

template <Text signature, auto routine, template <class> class Loop, class Types = MatrixTypes,
          Rule rule = Rule::integers_as_float64>
constexpr auto linalg_gufunc(std::string_view name) {
  return Gufunc<SignatureType<signature, false>, LinalgDispatcher<routine, rule>,
                ForEach<Loop, Types>>(Name(name), {});
}

struct ShorterSide {
  void operator()(CoreSizes& sizes) const { sizes.set("k", std::min(sizes["m"], sizes["n"])); }
};

template <Text signature, Orthogonal routine, template <class> class Loop>
constexpr auto orthogonal_gufunc(std::string_view name) {
  return linalg_gufunc<signature, routine, Loop>(name).with_sizes(ShorterSide{});
}

}  // namespace kufunc::detail
