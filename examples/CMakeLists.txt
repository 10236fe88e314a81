add_subdirectory(ocean)
