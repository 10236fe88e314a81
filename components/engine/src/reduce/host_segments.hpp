#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Whether a `reduceat` has so many segments, of so few elements side by side, that a tile for each
/// would cost more than its work.
bool suits_segment_lines(const Reduction& reduction, const HostLoops& loops);

/// Goes along each line of the values in turn. Threads share the segments by their elements.
void reduce_segment_lines(Reduction reduction, const HostLoops& loops, const void* fold);

}  // namespace kufunc::detail
