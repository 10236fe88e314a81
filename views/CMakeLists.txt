kufunc_add_component(views DEPENDS kufunc::scalars)
