#include "conversion.hpp"

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/overlap.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/copy_elements.hpp>

#include <algorithm>
#include <vector>

#include "call_pieces.hpp"

namespace kufunc::detail {
namespace {

std::int64_t piece_elements(Executor exec) {
  std::int64_t elements = DeviceTuning::Memory::conversion_piece;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if (RunsOnHost<Space>)
      elements = std::min(elements,
                          HostTuning::Memory::conversion_piece_per_thread * instance.concurrency());
  });
  return elements;
}

/// Whether array `i` is a mask that one output would replace before another is stored through it.
bool is_overwritten_mask(const Call& call, std::size_t i) {
  return call.is_masked() && i + 1 == call.input_count && !call.arrays[i].is_scalar &&
         std::ranges::any_of(call.output_arrays(), [&](const ArrayRef& output) {
           return same_elements(call.arrays[i], output);
         });
}

class Converter {
 public:
  Converter(const Call& call, Staging& staging, std::span<const DType> dtypes,
            const CallPiece& piece, const ErasedLoop& loop)
      : call_(call),
        dtypes_(dtypes),
        launch_(call.is_masked() && loop.masked != nullptr ? loop.masked : loop.plain),
        masks_afterwards_(call.is_masked() && loop.masked == nullptr),
        name_(concat(call.name, "::convert")),
        buffers_(call.size()) {
    for (std::size_t i = 0; i < call.size(); ++i) {
      const bool converts = call.operands[i].stored != dtypes[i];
      const bool is_output = i >= call.input_count;
      if (!converts && !(is_output ? masks_afterwards_ : is_overwritten_mask(call, i))) continue;
      const std::int64_t elements =
          element_count(without_broadcast(part_of(call.arrays[i], piece)).shape);
      buffers_[i] = staging.allocate("convert", elements * size_of(dtypes[i]));
      if (!call.is_masked() || !is_output || !converts) continue;
      // Results that the mask skips are converted with the rest, so they must be valid values.
      if (!masks_afterwards_) clear(buffers_[i], elements * size_of(dtypes[i]));
      if (converted_results_ == nullptr)
        converted_results_ = staging.allocate("convert", elements * size_of(DType::complex128));
    }
  }

  void run_piece(const CallPiece& piece, const void* functor) const {
    std::vector<ArrayRef> parts(call_.size());
    std::vector<ArrayRef> exact(call_.size());
    for (std::size_t i = 0; i < call_.size(); ++i) {
      exact[i] = parts[i] = without_broadcast(part_of(call_.arrays[i], piece));
      if (buffers_[i] == nullptr) continue;
      exact[i] = dense_like(parts[i], size_of(dtypes_[i]), buffers_[i]);
      if (i >= call_.input_count) continue;
      convert_elements(call_.exec, name_, parts[i], call_.operands[i].stored, exact[i], dtypes_[i]);
    }
    if (masks_afterwards_) {
      std::vector<ArrayRef> unmasked = exact;
      unmasked.erase(unmasked.begin() + static_cast<std::ptrdiff_t>(call_.input_count - 1));
      launch_(call_.exec, call_.name, functor, unmasked, call_.may_copy());
    } else {
      launch_(call_.exec, call_.name, functor, exact, call_.may_copy());
    }
    for (std::size_t i = call_.input_count; i < call_.size(); ++i) {
      if (buffers_[i] != nullptr) store(i, exact, parts[i]);
    }
  }

 private:
  void clear(std::byte* buffer, std::int64_t bytes) const {
    const std::byte zero{};
    copy_elements(call_.exec, name_, {as_bytes(&zero), 1, {}, {}, true},
                  make_array_ref(buffer, 1, {bytes}, {1}));
  }

  void store(std::size_t i, std::span<const ArrayRef> exact, const ArrayRef& output) const {
    const DType stored = call_.operands[i].stored;
    if (!call_.is_masked())
      return convert_elements(call_.exec, name_, exact[i], dtypes_[i], output, stored);
    ArrayRef results = exact[i];
    if (stored != dtypes_[i]) {
      results = dense_like(output, output.element_size, converted_results_);
      convert_elements(call_.exec, name_, exact[i], dtypes_[i], results, stored);
    }
    copy_selected(call_.exec, name_, results, exact[call_.input_count - 1], output);
  }

  const Call& call_;
  std::span<const DType> dtypes_;
  Launch launch_;
  bool masks_afterwards_;  ///< the loop computes every element, and only the store is masked
  std::string name_;
  std::vector<std::byte*> buffers_;  ///< null for an array that the loop takes as it is
  std::byte* converted_results_ = nullptr;
};

}  // namespace

void run_converting(const Call& call, Staging& staging, std::span<const DType> dtypes,
                    const ErasedLoop& loop, const void* functor) {
  const ArrayRef& output = call.arrays[call.input_count];
  const CallPiece first = first_piece(output, piece_elements(call.exec));
  const Converter converter(call, staging, dtypes, first, loop);
  for_each_call_piece(output.shape, first,
                      [&](const CallPiece& piece) { converter.run_piece(piece, functor); });
}

}  // namespace kufunc::detail
