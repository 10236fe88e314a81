// The ocean's equation of state, as the Python module `seawater`.
#include "../ocean/seawater.hpp"

#include <kufunc/python.hpp>

NB_MODULE(seawater, scope) { kufunc::python::bind(scope, kufunc::Registry().add(ocean::density)); }
