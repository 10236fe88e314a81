kufunc_add_component(types DEPENDS kufunc::views PLAIN signature.cpp)
