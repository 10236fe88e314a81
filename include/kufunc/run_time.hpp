#pragma once

// `Registry` and `builtins`, which call functions by name.

#include <kufunc/gufunc.hpp>
#include <kufunc/registry/builtins.hpp>
#include <kufunc/registry/registry.hpp>
