#pragma once

// The built-in ufuncs and reductions, the operators of lazy operands, and `into`.

#include <kufunc/math/array_comparisons.hpp>
#include <kufunc/math/diff.hpp>
#include <kufunc/math/into.hpp>
#include <kufunc/math/lazy_operators.hpp>
#include <kufunc/math/reductions.hpp>
#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc.hpp>
