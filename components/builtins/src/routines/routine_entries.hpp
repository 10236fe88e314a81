#pragma once

#include <kufunc/registry/detail/entry.hpp>

#include <vector>

namespace kufunc::detail {

/// `copy` is a ufunc whose kernels are the engine's own, so one entry serves every space.
const RegistryEntry& copy_entry();

/// The `call_without_nan` of every built-in ufunc.
void call_method_without_nan(const RegistryEntry& entry, Method method,
                             const RoutineRequest& request, const AddResult& add);

void add_histogram_routines(std::vector<RegistryEntry>& entries);
void add_selection_routines(std::vector<RegistryEntry>& entries);
void add_sorting_routines(std::vector<RegistryEntry>& entries);
void add_statistics_routines(std::vector<RegistryEntry>& entries);

}  // namespace kufunc::detail
