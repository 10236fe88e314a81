#pragma once

// What an application does between its ufunc calls: statistics and random numbers.

#include <kufunc/algorithms/random.hpp>
#include <kufunc/algorithms/variance.hpp>
#include <kufunc/math.hpp>
