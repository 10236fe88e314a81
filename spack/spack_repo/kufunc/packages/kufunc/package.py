# SPDX-License-Identifier: Apache-2.0

from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *

CONSUMER = "tests/package/consumer"
DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
    *(f"float{bits}" for bits in (16, 32, 64)),
    *(f"complex{bits}" for bits in (64, 128)),
)


class Kufunc(CMakePackage, CudaPackage, ROCmPackage):
    """NumPy's universal functions for Kokkos: broadcasting, type promotion, reductions and
    generalized ufuncs over Views, on CPUs and GPUs."""

    # kufunc has no public address, so the source is the git checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")  # type: ignore[call-arg]  # Spack's directive, not the built-in

    version("main", branch="main")

    variant("serial", default=True, description="Use Kokkos's Serial backend")
    variant("openmp", default=False, description="Use Kokkos's OpenMP backend")
    variant("sycl", default=False, description="Use Kokkos's SYCL backend")
    variant("builtins", default=True, description="Build the table of ufuncs for run-time types")
    variant(
        "dtypes",
        values=disjoint_sets(("all",), DTYPES).prohibit_empty_set().with_default("all"),
        description="The dtypes in that table; fewer build faster",
    )
    variant("cli", default=True, description="Build the kufunc command")
    variant("linalg", default=False, description="Build the linear-algebra gufuncs")
    variant("mpi", default=False, description="Build the reductions across MPI ranks")
    variant("sleef", default=True, description="Use SLEEF's vector math on the host")
    variant("blas", default=False, description="Give the host's large matrices to BLAS and LAPACK")
    variant("cublas", default=False, when="+cuda", description="Use cuBLAS and cuSOLVER")
    variant("python", default=False, description="Build the bridge to Python, and the module")
    variant("shared", default=False, description="Build shared libraries")

    conflicts("~serial ~openmp", msg="kufunc needs a host backend: +serial or +openmp")
    for backends in ("+cuda +rocm", "+cuda +sycl", "+rocm +sycl"):
        conflicts(backends, msg="Kokkos takes one GPU backend: +cuda, +rocm or +sycl")
    conflicts("+cuda cuda_arch=none", msg="+cuda needs an architecture, such as cuda_arch=90")
    conflicts("+cli ~builtins", msg="the kufunc command needs +builtins")
    conflicts("+python ~builtins", msg="the Python module needs +builtins")
    requires(
        "target=x86_64:",
        "target=aarch64:",
        when="+sleef",
        msg="kufunc uses SLEEF on x86-64 and AArch64 only",
    )
    requires("%oneapi", when="+sycl", msg="kufunc's SYCL backend needs Intel's compiler")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("cli11@2.1:", type="build", when="+cli")
    depends_on("kokkos@4.5: ~cmake_lang")  # kufunc's CMake enables no language but C++
    depends_on("kokkos cxxstd=20", when="^kokkos@4")
    depends_on("mpi", when="+mpi")
    depends_on("sleef@3.5.1:3", when="+sleef")
    depends_on("blas", when="+blas")
    depends_on("lapack", when="+blas")
    depends_on("cuda@12.8:", when="+cublas")

    with when("+python"):
        extends("python")
        depends_on("python@3.10:", type=("build", "link", "run"))
        depends_on("py-nanobind@2.4:", type="build")
        depends_on("dlpack@1")
        depends_on("kokkos +pic")

    # Each shared library would otherwise hold its own copy of Kokkos's state.
    depends_on("kokkos +shared", when="+shared")
    depends_on("kokkos +wrapper", when="+cuda")

    # kufunc compiles for the backends that its Kokkos has, so the two must agree both ways.
    for backend in ("serial", "openmp", "cuda", "rocm", "sycl"):
        depends_on(f"kokkos +{backend}", when=f"+{backend}")
        depends_on(f"kokkos ~{backend}", when=f"~{backend}")

    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")

    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    sanity_check_is_file = ("include/kufunc/kufunc.hpp",)
    test_requires_compiler = True

    def toolchain_args(self) -> "list[str]":
        """The CMake arguments that kufunc and a project that uses it must share."""
        args = [self.define("Kokkos_ROOT", self.spec["kokkos"].prefix)]
        if self.spec.satisfies("+cuda"):
            args.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        if self.spec.satisfies("+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_HOME", self.spec["mpi"].prefix))
        return args

    def cmake_args(self) -> "list[str]":
        # Never AUTO, which would take whatever the machine happens to have.
        components = ("blas", "builtins", "cli", "linalg", "mpi", "python", "sleef")
        extras = ("TESTS", "BENCHMARKS", "EXAMPLES")
        dtypes = [name for name in self.spec.variants["dtypes"].value if name != "all"]
        args = [
            *self.toolchain_args(),
            self.define("KUFUNC_ENABLE_CUBLAS", self.spec.satisfies("+cublas")),
            self.define("KUFUNC_BUILTIN_DTYPES", ",".join(dtypes)),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            *(self.define_from_variant(f"KUFUNC_ENABLE_{c.upper()}", c) for c in components),
            *(self.define(f"KUFUNC_ENABLE_{extra}", False) for extra in extras),
        ]
        if self.spec.satisfies("+blas"):
            args.append(self.define("BLAS_LIBRARIES", self.spec["blas"].libs.joined(";")))
            args.append(self.define("LAPACK_LIBRARIES", self.spec["lapack"].libs.joined(";")))
        if self.spec.satisfies("+python"):
            args.append(self.define("KUFUNC_PYTHON_INSTALL_DIR", python_platlib))
        return args

    @run_after("install")
    def cache_consumer(self) -> None:
        cache_extra_test_sources(self, [CONSUMER])

    def test_consumer(self) -> None:
        """build and run a CMake project that finds the installed kufunc"""
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        ctest = Executable(self.spec["cmake"].prefix.bin.ctest)
        # CMAKE_CXX_COMPILER overrides CXX for a GPU; nvcc_wrapper then needs the host's compiler.
        for name in ("CXX", "NVCC_WRAPPER_DEFAULT_COMPILER"):
            cmake.add_default_env(name, self.compiler.cxx)

        # Externals go last, so that a prefix such as /usr hides nothing that Spack built.
        linked = sorted(self.spec.traverse(deptype="link"), key=lambda spec: spec.external)
        search_path = self.define("CMAKE_PREFIX_PATH", [spec.prefix for spec in linked])

        with working_dir(join_path(self.test_suite.current_test_cache_dir, CONSUMER)):
            cmake("-S", ".", "-B", "build", search_path, *self.toolchain_args())
            cmake("--build", "build")
            ctest("--test-dir", "build", "--output-on-failure", "--no-tests=error")
