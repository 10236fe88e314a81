#pragma once

#include <kufunc/types/detail/loop_types.hpp>

#include <cstdint>

// The loops of the built-in ufuncs, in NumPy's order.
namespace kufunc::detail {

using IntegerTypes = TypeList<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                              std::uint32_t, std::int64_t, std::uint64_t>;
using RealTypes = TypeList<float16, float, double>;
using ComplexTypes = TypeList<Kokkos::complex<float>, Kokkos::complex<double>>;
using BitTypes = Joined<TypeList<bool>, IntegerTypes>;
using InexactTypes = Joined<RealTypes, ComplexTypes>;

template <template <class> class Hints, class Types>
struct LoopsOfForm;
template <template <class> class Hints, class... Ts>
struct LoopsOfForm<Hints, TypeList<Ts...>> {
  using type = TypeList<Hints<Ts>...>;
};

/// One loop of the given form for each type.
template <template <class> class Hints, class... Lists>
using ForEach = LoopsOfForm<Hints, Joined<Lists...>>::type;

// clang-format off
template <class T> using Unary = T(T);
template <class T> using Binary = T(T, T);
template <class T> using Ternary = T(T, T, T);
template <class T> using Predicate = bool(T);
template <class T> using Relation = bool(T, T);
template <class T> using Modulus = typename T::value_type(T);
template <class T> using Count = std::uint8_t(T);
template <class T> using TwoParts = void(T, T&, T&);
template <class T> using QuotientAndRest = void(T, T, T&, T&);
template <class T> using MantissaAndExponent = void(T, T&, std::int32_t&);
template <class T> using Scalings = TypeList<T(T, std::int32_t), T(T, std::int64_t)>;
// clang-format on

using UnaryBitsLoops = ForEach<Unary, BitTypes>;
using UnaryRealLoops = ForEach<Unary, RealTypes>;
using UnaryInexactLoops = ForEach<Unary, InexactTypes>;
using UnaryOrderedLoops = ForEach<Unary, BitTypes, RealTypes>;
using UnaryNumberLoops = ForEach<Unary, IntegerTypes, InexactTypes>;

using BinaryBitsLoops = ForEach<Binary, BitTypes>;
using BinaryIntegerLoops = ForEach<Binary, IntegerTypes>;
using BinaryRealLoops = ForEach<Binary, RealTypes>;
using BinaryInexactLoops = ForEach<Binary, InexactTypes>;
using BinaryDivisibleLoops = ForEach<Binary, IntegerTypes, RealTypes>;
using BinaryNumberLoops = ForEach<Binary, IntegerTypes, InexactTypes>;
using BinaryAllLoops = ForEach<Binary, BitTypes, InexactTypes>;

using PredicateRealLoops = ForEach<Predicate, RealTypes>;
using PredicateAllLoops = ForEach<Predicate, BitTypes, InexactTypes>;
using LogicalLoops = ForEach<Relation, BitTypes, InexactTypes>;

/// The mixed loops precede the real ones, which would round.
using ComparisonLoops =
    Joined<ForEach<Relation, BitTypes>,
           TypeList<bool(std::int64_t, std::uint64_t), bool(std::uint64_t, std::int64_t)>,
           ForEach<Relation, InexactTypes>>;

using AbsoluteLoops = Joined<UnaryOrderedLoops, ForEach<Modulus, ComplexTypes>>;
using BitCountLoops = ForEach<Count, IntegerTypes>;
using ClipLoops = ForEach<Ternary, BitTypes, InexactTypes>;
using ClosenessLoops = ForEach<Relation, InexactTypes>;
using DivmodLoops = ForEach<QuotientAndRest, IntegerTypes, RealTypes>;
using FloatPowerLoops = ForEach<Binary, TypeList<double, Kokkos::complex<double>>>;
using FrexpLoops = ForEach<MantissaAndExponent, RealTypes>;
using LdexpLoops = Joined<Scalings<float16>, Scalings<float>, Scalings<double>>;
using ModfLoops = ForEach<TwoParts, RealTypes>;
using RoundLoops = Joined<TypeList<float16(bool)>, UnaryNumberLoops>;

/// These are in SciPy's order, by which every type but float32 runs in float64.
using SpecialLoops = TypeList<double(double), float(float)>;

}  // namespace kufunc::detail
