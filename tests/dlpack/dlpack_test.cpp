#include <kufunc/dlpack.hpp>
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Another library's tensor of 2 x 3 integers, which counts the calls of its deleter.
struct Produced {
  std::array<int, 6> values{0, 1, 2, 3, 4, 5};
  std::array<std::int64_t, 2> shape{2, 3};
  std::array<std::int64_t, 2> strides{3, 1};
  int deletions = 0;
  DLManagedTensorVersioned managed{
      {1, 0},
      this,
      [](DLManagedTensorVersioned* self) {
        ++static_cast<Produced*>(self->manager_ctx)->deletions;
      },
      0,
      {values.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape.data(), strides.data(), 0}};

  AnyView<Kokkos::HostSpace> view() { return from_dlpack<Kokkos::HostSpace>(&managed); }
};

TEMPLATE_LIST_TEST_CASE("a tensor shares a View's memory and ownership", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  auto view = make_view<TestType, double>("a", {0, 1, 2, 3, 4, 5}, 2, 3);
  DLManagedTensorVersioned* const tensor = to_dlpack(flip(view, 1));
  CHECK(view.use_count() == 2);
  CHECK(tensor->version.major == 1);
  CHECK(tensor->flags == 0);
  CHECK((tensor->dl_tensor.device.device_type == kDLCPU) == is_host<TestType>);
  CHECK(tensor->dl_tensor.strides[1] == -static_cast<std::int64_t>(view.stride(1)));
  {
    const AnyView<Memory> back = from_dlpack<Memory>(tensor);
    CHECK(back.data() == view.data() + 2 * view.stride(1));
    CHECK(read_back<double>(back) == std::vector<double>{2, 1, 0, 5, 4, 3});
  }
  CHECK(view.use_count() == 1);

  DLManagedTensorVersioned* const frozen = to_dlpack(typename decltype(view)::const_type(view));
  view = {};
  const auto kept = from_dlpack<Memory>(frozen);
  CHECK(kept.read_only());
  CHECK(read_back<double>(kept) == counting<double>(6));
}

TEST_CASE("every dtype has DLPack's code") {
  const std::vector<int> codes{6, 0, 1, 0, 1, 0, 1, 0, 1, 2, 2, 2, 5, 5};
  for (const DType dtype : all_dtypes) {
    auto* const tensor = to_dlpack(
        AnyView<Kokkos::HostSpace>::allocate(Kokkos::DefaultHostExecutionSpace{}, "a", dtype, {2}));
    CHECK(tensor->dl_tensor.dtype.code == codes[static_cast<std::size_t>(dtype)]);
    CHECK(tensor->dl_tensor.dtype.bits == 8 * size_of(dtype));
    CHECK(from_dlpack<Kokkos::HostSpace>(tensor).dtype() == dtype);
  }
}

TEST_CASE("a tensor's offset and strides are honoured, and its deleter waits for the last view") {
  Produced produced;
  produced.managed.dl_tensor.byte_offset = 4 * sizeof(int);
  produced.strides = {0, -2};
  {
    const auto row = select(produced.view(), 0, 1);
    CHECK(read_back<int>(row) == std::vector{4, 2, 0});
    CHECK(produced.deletions == 0);
  }
  CHECK(produced.deletions == 1);

  Produced compact;
  compact.managed.dl_tensor.strides = nullptr;
  compact.managed.deleter = nullptr;
  compact.managed.version.minor = 99;
  CHECK(compact.view().strides() == Strides{3, 1});
}

TEST_CASE("a tensor that is refused is deleted once") {
  const auto refused = [](const auto& spoil) {
    Produced produced;
    spoil(produced.managed);
    std::string message;
    try {
      produced.view();
    } catch (const Error& error) {
      message = error.what();
    }
    CHECK(produced.deletions == 1);
    return message;
  };
  CHECK(refused([](auto& given) { given.version.major = 2; }) ==
        "from_dlpack: the tensor has DLPack's version 2, and kufunc reads version 1");
  CHECK(refused([](auto& given) { given.dl_tensor.dtype = {kDLBfloat, 16, 1}; }) ==
        "from_dlpack: no dtype has DLPack's type code 4, with 16 bits and 1 lane");
  CHECK(refused([](auto& given) { given.dl_tensor.dtype.lanes = 4; }).ends_with("4 lanes"));
  CHECK(refused([](auto& given) { given.dl_tensor.device.device_type = kDLCUDA; }) ==
        "from_dlpack: the tensor has DLPack's device type 2, and the memory space Host has 1");
  CHECK(refused([](auto& given) { given.dl_tensor.ndim = 9; }).ends_with("0 to 8 axes, and not 9"));
  CHECK(refused([](auto& given) { given.dl_tensor.shape[0] = -1; }).starts_with("from_dlpack: "));
  CHECK(refused([](auto& given) {
          given.dl_tensor.byte_offset = 1;
        }).ends_with("aligned to 4 bytes"));
  CHECK_ERROR(ValueError, "from_dlpack: the tensor is null", from_dlpack(nullptr));
}

TEST_CASE("a device keeps its number when an instance ends") {
  const Kokkos::View<int*> a("a", 3);
  DLManagedTensorVersioned* const before = to_dlpack(a);
  new_instance<Kokkos::DefaultExecutionSpace>().fence();
  DLManagedTensorVersioned* const after = to_dlpack(a);
  CHECK(after->dl_tensor.device.device_id == before->dl_tensor.device.device_id);
  CHECK(from_dlpack(before).data() == a.data());
  CHECK(from_dlpack(after).data() == a.data());
}

TEST_CASE("a tensor on another GPU is refused") {
  if (!has_device) SKIP("there is no device");
  DLManagedTensorVersioned* const tensor = to_dlpack(Kokkos::View<int*>("a", 3));
#ifndef KOKKOS_ENABLE_SYCL  // there Kokkos counts only some of the devices
  CHECK(tensor->dl_tensor.device.device_id == Kokkos::device_id());
#endif
  ++tensor->dl_tensor.device.device_id;
  CHECK_THROWS_AS(from_dlpack(tensor), ValueError);
}

}  // namespace
}  // namespace kufunc::test
