kufunc_add_component(engine DEPENDS kufunc::views)
