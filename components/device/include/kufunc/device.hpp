#pragma once

// Kernels in Numba's style: `ku::device`, `ku::atomic` and `ku::warp`.

#include <kufunc/device/arrays.hpp>
#include <kufunc/device/atomic.hpp>
#include <kufunc/device/bits.hpp>
#include <kufunc/device/cooperative.hpp>
#include <kufunc/device/fences.hpp>
#include <kufunc/device/launch.hpp>
#include <kufunc/device/reals.hpp>
#include <kufunc/device/warp.hpp>
