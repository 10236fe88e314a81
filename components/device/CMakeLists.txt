kufunc_add_component(device DEPENDS kufunc::views)
