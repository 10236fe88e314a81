kufunc_add_component(algorithms DEPENDS kufunc::math PLAIN philox.cpp)
