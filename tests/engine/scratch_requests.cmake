# devices_test.cpp shows that whatever three launchers allow fits every NVIDIA GPU. This shows that
# no kernel goes around them for its scratch, or around launch_kernel with bounds of its own.
cmake_minimum_required(VERSION 3.25)

set(launchers "/(device/team|slices/group_kernel|device/launch)\\.hpp$")
file(GLOB_RECURSE sources ${root}/components/*.hpp ${root}/components/*.cpp)
if(NOT sources)
  message(FATAL_ERROR "there are no sources under ${root}")
endif()
foreach(source IN LISTS sources)
  file(READ ${source} text)
  if(text MATCHES "set_scratch_size|team_shmem_size" AND NOT source MATCHES "${launchers}")
    message(SEND_ERROR "${source} asks for scratch itself; use team_policy or launch_groups")
  endif()
  if(text MATCHES "LaunchBounds<" AND NOT text MATCHES "launch_kernel|launch_groups|team_policy")
    message(SEND_ERROR "${source} has launch bounds that launch_kernel does not check")
  endif()
endforeach()
