kufunc_add_component(gufunc DEPENDS kufunc::ufunc)
