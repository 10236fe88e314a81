kufunc_add_component(intrinsics DEPENDS kufunc::views)
