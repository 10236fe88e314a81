#pragma once

#include <kufunc/backend/cpu_features.hpp>

#include <vector>

namespace kufunc::test {

inline std::vector<detail::InstructionSet> supported_sets() {
  using enum detail::InstructionSet;
  std::vector sets{baseline, avx2, avx512};
  std::erase_if(sets, [](auto set) { return set > detail::best_instruction_set(); });
  return sets;
}

}  // namespace kufunc::test
