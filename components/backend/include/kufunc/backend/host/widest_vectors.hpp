#pragma once

#include <kufunc/backend/cpu_features.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef KUFUNC_DETAIL_X86
#include <immintrin.h>
#endif

// Integer loops that are compiled for each size of vector. nvcc crashes on the widest, so only a
// plain source includes this. Vectors go by reference, since the way to pass one by value depends
// on the instruction set.
namespace kufunc::detail {

template <class T, std::size_t Bytes>
struct HostVectorType {
  using type [[gnu::vector_size(Bytes)]] = T;
};

/// It has the operators of a `T`, for each of its lanes.
template <class T, std::size_t Bytes>
using HostVector = HostVectorType<T, Bytes>::type;

template <std::size_t Bytes>
using VectorBytes = std::integral_constant<std::size_t, Bytes>;

#ifdef KUFUNC_DETAIL_X86

/// Sets the whole products of the words' low halves. g++ 12 does not find this instruction by
/// itself.
[[gnu::target("avx2")]] inline void multiply_low_halves(const HostVector<std::uint64_t, 32>& words,
                                                        std::uint32_t factor,
                                                        HostVector<std::uint64_t, 32>& products) {
  products = reinterpret_cast<HostVector<std::uint64_t, 32>>(
      _mm256_mul_epu32(reinterpret_cast<__m256i>(words), _mm256_set1_epi64x(factor)));
}
[[gnu::target("avx512f")]] inline void multiply_low_halves(
    const HostVector<std::uint64_t, 64>& words, std::uint32_t factor,
    HostVector<std::uint64_t, 64>& products) {
  // Without the mask, g++ 12 warns that this reads an uninitialised vector.
  products = reinterpret_cast<HostVector<std::uint64_t, 64>>(
      _mm512_maskz_mul_epu32(0xFF, reinterpret_cast<__m512i>(words), _mm512_set1_epi64(factor)));
}

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] void run_in_avx2_vectors(const Work& work) {
  work(VectorBytes<32>{});
}
template <class Work>
[[gnu::target("avx512f"), gnu::flatten]] void run_in_avx512_vectors(const Work& work) {
  work(VectorBytes<64>{});
}

#endif

/// Calls `work(VectorBytes)`, compiled for that set's vectors. The processor must have them.
template <class Work>
void run_in_vectors_of([[maybe_unused]] InstructionSet set, const Work& work) {
#ifdef KUFUNC_DETAIL_X86
  if (set == InstructionSet::avx512) return run_in_avx512_vectors(work);
  if (set == InstructionSet::avx2) return run_in_avx2_vectors(work);
#endif
  work(VectorBytes<16>{});
}

}  // namespace kufunc::detail
