cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(kufunc 0.1 REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE kufunc::kufunc)

if(TARGET kufunc::linalg)
  add_executable(consumer_of_linalg linalg.cpp)
  target_link_libraries(consumer_of_linalg PRIVATE kufunc::linalg)
endif()

if(TARGET kufunc::builtins)
  add_executable(consumer_by_name main.cpp)
  target_compile_definitions(consumer_by_name PRIVATE BY_NAME)
  target_link_libraries(consumer_by_name PRIVATE kufunc::builtins)
endif()
