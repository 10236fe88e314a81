kufunc_add_component(engine DEPENDS kufunc::types)

# The slowest source by far; the others compile beside it.
set_source_files_properties(src/map/convert_elements.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
