kufunc_add_component(registry DEPENDS kufunc::ufunc)
