add_executable(kufunc_aborts main.cpp)
target_link_libraries(kufunc_aborts PRIVATE kufunc::kufunc)
kufunc_share_parsing(kufunc_aborts HEADER kufunc_test_header)

set(messages
    "add: argument 1 has extent 2 along axis 0, and the call has 3"
    "add: an integer does not fit the loop's type"
    "maximum: output 0 has extent 2 along axis 0, and the call has 3"
    "max: axis 2 is out of range for 2 axes"
    "max: axis -1 is repeated"
    "max: a reduction of no elements needs an identity"
    "subtract: only a reorderable ufunc reduces several axes"
    "negative: argument 0 overlaps an output"
    "power: integers to negative integer powers are not allowed"
    "sum: the result does not fit its variable"
    "an atomic maximum or minimum does not fit the element type"
    "add: output 0 has extent 2 along axis 0, and the call has 3"
    "add: axis -2 is out of range for 1 axes"
    "maximum: argument 0 overlaps an output"
    "matvec: argument 1 has extent 2 along axis 0, and the call has 3"
    "matvec: output 0 has extent 3 along axis 0, and the call has 2"
    "vecmat: argument 1 overlaps an output"
    "copy: argument 0 overlaps an output"
    "copy: the index 3 is out of bounds for axis 0 of extent 3"
    "lazy step do not broadcast|add: .* shape"
    "out of bounds")
# The last mistake is one thing on a device and another on a host.
if(kufunc_has_device)
  list(APPEND messages "a shared array's size differs between host and device")
else()
  list(APPEND messages "for_each_thread cannot hold a barrier")
endif()

set(number 0)
foreach(message IN LISTS messages)
  math(EXPR number "${number} + 1")
  add_test(NAME "a kernel aborts with: ${message}" COMMAND kufunc_aborts ${number})
  set_tests_properties(
    "a kernel aborts with: ${message}"
    PROPERTIES LABELS intrinsics PASS_REGULAR_EXPRESSION "${message}" FAIL_REGULAR_EXPRESSION "did not abort")
endforeach()
