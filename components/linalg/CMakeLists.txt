kufunc_add_component(linalg DEPENDS kufunc::kufunc BATCH 1) # each source is long
target_compile_definitions(kufunc_linalg INTERFACE KUFUNC_ENABLE_LINALG)
