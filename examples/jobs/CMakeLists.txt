add_executable(jobs main.cpp numpy_jobs.cpp textbook_jobs.cpp)
target_link_libraries(jobs PRIVATE kufunc::kufunc)
if(NOT kufunc_has_device) # for a GPU, each source is long enough to be a unit of its own
  kufunc_share_parsing(jobs)
endif()

if(KUFUNC_ENABLE_TESTS)
  foreach(job IN ITEMS black_scholes columns diffusion gas_dynamics molecules monte_carlo particles poisson stencils summary)
    add_test(NAME "the ${job} example gives the reference values" COMMAND jobs ${job})
    set_tests_properties("the ${job} example gives the reference values" PROPERTIES LABELS examples)
  endforeach()
endif()
