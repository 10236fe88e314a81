kufunc_add_component(ufunc DEPENDS kufunc::registry kufunc::engine)
