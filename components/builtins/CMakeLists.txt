# For a GPU, each part of the table is long enough to be a unit of its own.
set(batch 3)
if(kufunc_has_device)
  set(batch 1)
endif()
kufunc_add_component(builtins DEPENDS kufunc::kufunc BATCH ${batch})

if(KUFUNC_BUILTIN_DTYPES)
  set(known bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128)
  string(REPLACE "," ";" dtypes "${KUFUNC_BUILTIN_DTYPES}")
  foreach(dtype IN LISTS dtypes)
    if(NOT dtype IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "kufunc: KUFUNC_BUILTIN_DTYPES names \"${dtype}\", but the dtypes are ${known}.")
    endif()
  endforeach()
  list(JOIN dtypes ":" dtypes) # nvcc would split a definition at a comma
  target_compile_definitions(kufunc_builtins PRIVATE KUFUNC_BUILTIN_DTYPES=":${dtypes}:")
endif()
