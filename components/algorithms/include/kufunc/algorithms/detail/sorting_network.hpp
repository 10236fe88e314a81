#pragma once

#include <kufunc/algorithms/detail/key_coding.hpp>
#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>

#include <cstdint>
#include <span>

namespace kufunc::detail {

template <class Key>
inline constexpr std::int64_t max_network_keys = HostTuning::Sort::max_network_bytes / sizeof(Key);

/// Sorts up to `max_network_keys` on one thread of a host, and writes their values to `sorted`,
/// which may be where the keys are.
template <class Key>
void sort_by_network(std::span<const Key> keys, Key* sorted, KeyCoding<Key> coding,
                     InstructionSet set = best_instruction_set());

}  // namespace kufunc::detail
