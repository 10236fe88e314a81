kufunc_add_component(scalars DEPENDS kufunc::backend)
