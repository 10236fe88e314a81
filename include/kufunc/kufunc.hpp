#pragma once

#include <kufunc/algorithms.hpp>
#include <kufunc/detail/linalg_placeholders.hpp>
#include <kufunc/device.hpp>
#include <kufunc/gufunc.hpp>
#include <kufunc/math.hpp>
#include <kufunc/npy.hpp>
#include <kufunc/products.hpp>
#include <kufunc/run_time.hpp>
#include <kufunc/ufunc.hpp>
#include <kufunc/views.hpp>
