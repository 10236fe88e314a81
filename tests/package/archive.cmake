# Packs ${build}, unpacks it elsewhere, and builds the consumer on that. It should have `components`.
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

run(${CMAKE_CPACK_COMMAND} --config ${build}/CPackConfig.cmake -B ${scratch}/packed)
file(GLOB archive ${scratch}/packed/kufunc-*.tar.gz)
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/unpacked)
file(REMOVE_RECURSE ${scratch}/packed)
file(GLOB prefix ${scratch}/unpacked/*)

file(GLOB_RECURSE texts ${prefix}/*.cmake ${prefix}/*.hpp)
foreach(text IN LISTS texts)
  file(READ ${text} content)
  foreach(private ${source}/ ${build}/ .deps)
    string(FIND "${content}" ${private} position)
    if(NOT position EQUAL -1)
      message(FATAL_ERROR "${text} names ${private}")
    endif()
  endforeach()
endforeach()

set(settings -G ${generator} -C ${settings} -DCMAKE_PREFIX_PATH=${prefix})
test_consumer(${settings})
if(has_command)
  run(${prefix}/bin/kufunc run hypot 3 4)
endif()

# Configures a project of these lines, and expects `outcome` in what that prints.
function(check_request lines outcome)
  file(WRITE ${scratch}/request/CMakeLists.txt
       "cmake_minimum_required(VERSION 3.25)\nproject(request CXX)\n${lines}\nmessage(\"it is found\")\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${scratch}/request -B ${scratch}/request/build ${settings}
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " output "${output}")
  if(NOT output MATCHES "${outcome}")
    message(FATAL_ERROR "${lines} should say \"${outcome}\":\n${output}")
  endif()
endfunction()

check_request("find_package(kufunc REQUIRED COMPONENTS kufunc ${components})" "it is found")
check_request("find_package(kufunc REQUIRED OPTIONAL_COMPONENTS fft)" "it is found")
check_request("find_package(kufunc REQUIRED COMPONENTS fft)" "has no component fft")
check_request("find_package(kufunc 99 REQUIRED)" "requested version")
check_request("set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)\nfind_package(kufunc REQUIRED)" "it is found")
check_request("find_package(Kokkos)\nset(Kokkos_DEVICES SYCL)\nfind_package(kufunc REQUIRED)"
              "this Kokkos is for SYCL")
file(REMOVE_RECURSE ${scratch})
