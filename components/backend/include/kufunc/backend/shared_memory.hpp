#pragma once

#include <kufunc/backend/backend.hpp>
