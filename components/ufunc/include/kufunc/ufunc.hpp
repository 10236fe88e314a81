#pragma once

// `vectorize`, the options of a call, `copy`, lazy operands, and the ways to store them.

#include <kufunc/backend/constant.hpp>
#include <kufunc/backend/release_workspace.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/types/casting.hpp>
#include <kufunc/types/result_type.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/concatenate.hpp>
#include <kufunc/ufunc/copy.hpp>
#include <kufunc/ufunc/deep_copy.hpp>
#include <kufunc/ufunc/eval.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>
#include <kufunc/ufunc/pad.hpp>
#include <kufunc/ufunc/print.hpp>
#include <kufunc/ufunc/reducer.hpp>
#include <kufunc/ufunc/take.hpp>
#include <kufunc/ufunc/vectorize.hpp>
#include <kufunc/views.hpp>
