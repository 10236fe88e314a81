#pragma once

#include <kufunc/registry/detail/entry.hpp>

#include <vector>

namespace kufunc::detail {

/// `copy` is a ufunc whose kernels are the engine's own, so one entry serves every space.
const RegistryEntry& copy_entry();

void add_histogram_routines(std::vector<RegistryEntry>& entries);
void add_selection_routines(std::vector<RegistryEntry>& entries);
void add_sorting_routines(std::vector<RegistryEntry>& entries);
void add_statistics_routines(std::vector<RegistryEntry>& entries);

}  // namespace kufunc::detail
