#pragma once

#include <kufunc/registry/casting.hpp>
#include <kufunc/registry/result_type.hpp>
#include <kufunc/registry/scalar.hpp>
#include <kufunc/ufunc/copy.hpp>
#include <kufunc/ufunc/options.hpp>
#include <kufunc/ufunc/vectorize.hpp>
#include <kufunc/views/adaptors.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/dtype.hpp>
#include <kufunc/views/errors.hpp>
#include <kufunc/views/float16.hpp>
#include <kufunc/views/macros.hpp>
#include <kufunc/views/npy.hpp>
#include <kufunc/views/shape.hpp>
#include <kufunc/views/strided_view.hpp>
