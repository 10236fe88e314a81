kufunc_add_component(backend DEPENDS kufunc::core)
