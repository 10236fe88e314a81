kufunc_add_component(algorithms DEPENDS kufunc::math PLAIN digit_sort.cpp philox.cpp sorting_network.cpp)
