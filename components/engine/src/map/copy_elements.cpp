#include <kufunc/core/word.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/run_map.hpp>

#include <array>
#include <cstdint>

namespace kufunc::detail {
namespace {

/// Bytes of any type. Kernels that copy them are never inlined into code that knows better.
struct alignas(16) DoubleWord {
  std::uint64_t low;
  std::uint64_t high;
};

template <class Word>
struct CopySelectedWord {
  using Inputs = Tuple<Word, bool>;
  using Outputs = Tuple<Word>;
  [[maybe_unused]] static constexpr bool takes_scalars = true;
  KOKKOS_FUNCTION bool selects(const Inputs& inputs) const { return get<1>(inputs); }
  KOKKOS_FUNCTION Outputs operator()(const Inputs& inputs) const { return {{get<0>(inputs)}}; }
};

/// The widest word, up to 16 bytes, on whose boundaries every element starts and ends.
std::int64_t common_word_size(const ArrayRef& from, const ArrayRef& to) {
  std::int64_t bits = 16 | from.element_size;
  for (const ArrayRef* array : {&from, &to}) {
    bits |= reinterpret_cast<std::intptr_t>(array->data);
    for (const std::int64_t stride : array->strides) bits |= stride;
  }
  return bits & -bits;
}

/// Runs a copy whose source is the first array and whose target is the last, word by word.
template <template <class> class Copy, Kernels kernels, std::size_t N>
void copy_words(Executor exec, std::string_view name, std::array<ArrayRef, N> arrays) {
  ArrayRef& from = arrays.front();
  ArrayRef& to = arrays.back();
  const std::int64_t word_size = common_word_size(from, to);
  std::int64_t passes = to.element_size / word_size;

  // The words of an element are one more axis or, if they cannot be, a pass each.
  if (passes > 1 && !from.is_scalar && to.shape.rank() < max_rank) {
    for (ArrayRef& array : arrays) {
      const bool has_words = &array == &from || &array == &to;
      array.shape.push_back(has_words ? passes : 1);
      array.strides.push_back(has_words ? word_size : 0);
    }
    passes = 1;
  }
  from.element_size = to.element_size = word_size;

  with_kernel_space(exec, [&]<class Space>(std::type_identity<Space>) {
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      with_word_of_size<DoubleWord>(word_size, [&]<class Word>(std::type_identity<Word>) {
        run<Space, kernels>(exec, name, Copy<Word>{}, arrays);
      });
      from.data += word_size;
      to.data += word_size;
    }
  });
}

}  // namespace

void copy_elements(Executor exec, std::string_view name, const ArrayRef& from, const ArrayRef& to) {
  copy_words<CopyElement, Kernels::all>(exec, name, std::array{from, to});
}

void copy_selected(Executor exec, std::string_view name, const ArrayRef& from, const ArrayRef& mask,
                   const ArrayRef& to) {
  copy_words<CopySelectedWord, Kernels::strided_only>(exec, name, std::array{from, mask, to});
}

}  // namespace kufunc::detail
