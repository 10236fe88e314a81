# Builds the vector math of ${source} as Spack does for CUDA, with a wrapper as the C++ compiler.
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

run(${CMAKE_COMMAND} -S ${source} -B ${scratch}/build -G ${generator} -C ${settings}
    -DCMAKE_CXX_COMPILER=${CMAKE_CURRENT_LIST_DIR}/mock_nvcc_wrapper.sh -DCMAKE_BUILD_TYPE=Debug
    -DKUFUNC_ENABLE_LINALG=OFF -DKUFUNC_ENABLE_MPI=OFF)
run(${CMAKE_COMMAND} --build ${scratch}/build --target kufunc_vector_kernels_512)
file(REMOVE_RECURSE ${scratch})
