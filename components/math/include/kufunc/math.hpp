#pragma once

// The built-in ufuncs and reductions, and the operators of lazy operands.

#include <kufunc/math/lazy_operators.hpp>
#include <kufunc/math/reductions.hpp>
#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc.hpp>
