// The ocean's equation of state, as the Python module `seawater`.
#include "../ocean/seawater.hpp"

#include <kufunc/python.hpp>

NB_MODULE(seawater, module) {
  kufunc::python::bind(module, kufunc::Registry().add(ocean::density));
}
