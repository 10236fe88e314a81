kufunc_add_component(products DEPENDS kufunc::math)
