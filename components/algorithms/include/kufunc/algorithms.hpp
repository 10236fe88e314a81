#pragma once

// What an application does between its ufunc calls: selection, sorting, searching, statistics and
// random numbers.

#include <kufunc/algorithms/compress.hpp>
#include <kufunc/algorithms/histogram.hpp>
#include <kufunc/algorithms/nonzero.hpp>
#include <kufunc/algorithms/permute.hpp>
#include <kufunc/algorithms/quantile.hpp>
#include <kufunc/algorithms/random.hpp>
#include <kufunc/algorithms/searching.hpp>
#include <kufunc/algorithms/sorting.hpp>
#include <kufunc/algorithms/variance.hpp>
#include <kufunc/math.hpp>
