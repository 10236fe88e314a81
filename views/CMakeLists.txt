kufunc_add_component(views DEPENDS kufunc::scalars PLAIN file.cpp npy_header.cpp reshaped_strides.cpp)
