kufunc_add_component(ufunc DEPENDS kufunc::call kufunc::device)
