kufunc_add_component(call DEPENDS kufunc::engine)
