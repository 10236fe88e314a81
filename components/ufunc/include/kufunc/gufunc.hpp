#pragma once

// `guvectorize` and `team_guvectorize`.

#include <kufunc/ufunc.hpp>
#include <kufunc/ufunc/guvectorize.hpp>
