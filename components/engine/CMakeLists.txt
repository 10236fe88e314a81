kufunc_add_component(engine DEPENDS kufunc::intrinsics)

# The slowest source by far; the others compile beside it.
set_source_files_properties(src/convert.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
