#pragma once

// Shapes, dtypes, StridedView, AnyView and the adaptors.

#include <kufunc/core/errors.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/scalars/float16.hpp>
#include <kufunc/scalars/scalar_types.hpp>
#include <kufunc/views/adaptors.hpp>
#include <kufunc/views/any_view.hpp>
#include <kufunc/views/array_traits.hpp>
#include <kufunc/views/as_scalars.hpp>
#include <kufunc/views/reshape.hpp>
#include <kufunc/views/strided_view.hpp>
#include <kufunc/views/subview.hpp>
