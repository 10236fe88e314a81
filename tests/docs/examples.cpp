// Gives each block of the manual the variables that it names. The blocks, and the checks of what
// their comments claim, come from the pages themselves: see extract.cmake.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <sstream>

#include "claims.hpp"
#include "ufunc_table.hpp"

#ifdef KUFUNC_DOCS_DLPACK
#include <kufunc/dlpack.hpp>
#endif
#ifdef KUFUNC_DOCS_LINALG
#include <kufunc/linalg.hpp>
#endif
#ifdef KUFUNC_DOCS_MPI
#include <kufunc/mpi.hpp>
#endif

namespace docs {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class T = double, class Where = Space>
auto vector(const std::vector<T>& values) {
  return ku::test::make_vector<Where, T>("vector", values);
}

template <class T = double, class... Extents>
auto array(const std::vector<T>& values, Extents... extents) {
  return ku::test::make_view<Space, T>("array", values, extents...);
}

/// The blocks of the page on MPI need a launcher, and so have a run of their own.
void check_coverage(bool with_mpi) {
  for (const std::string& fragment : uncovered()) {
    if (fragment.starts_with("reproducible/") == with_mpi)
      FAIL_CHECK("no test ran a cpp block: add #include \"" << fragment << "\" to " __FILE__);
  }
}

}  // namespace

#include "tutorial/a-function-of-small-arrays.hpp"
#include "tutorial/your-own-ufunc.hpp"

TEST_CASE("tutorial.md", "[examples]") {
  const Space exec;
  std::filesystem::remove("spread.npy");
  // clang-format off
#include "tutorial/your-own-ufunc.inc"
#include "tutorial/broadcasting.inc"
#include "tutorial/broadcasting-2.inc"
#include "tutorial/reductions-and-masks.inc"
#include "tutorial/fusion.inc"
#include "tutorial/a-function-of-small-arrays.inc"
#include "tutorial/reading-the-results.inc"
  // clang-format on
  CHECK(show(ku::load_npy("spread.npy")) == show(spread));
}

TEST_CASE("tutorial.md replaces a loop", "[examples]") {
  const Space exec;
  const int ncol = 2;
  const int nlev = 2;
  const double dt = 0.5;
  const auto temperature = array({10, 20, 30, 40}, ncol, nlev);
  const auto heating = array({2, 4, 4, 8}, ncol, nlev);
  const auto capacity = vector({1, 2});
  // clang-format off
#include "tutorial/replacing-one-loop-in-an-existing-application.inc"
#include "tutorial/replacing-one-loop-in-an-existing-application-2.inc"
  // clang-format on
}

TEST_CASE("numba.md", "[examples]") {
  const auto a = array({1, 2, 3, 4, 5, 6}, 2, 3);
  const auto mask = vector<bool>({true, false, true});
#include "numba/numpy.inc"
}

#include "ufuncs/a-functor-with-tables.hpp"
#include "ufuncs/defining-one.hpp"

TEST_CASE("ufuncs.md", "[examples]") {
  const Space exec;
  const auto x = vector({3, 0});
  const auto y = vector({4, 2});
#include "ufuncs/defining-one.inc"
  const auto valences = vector({1, -2});
  const auto species = vector<int>({1, 0, 1});
#include "ufuncs/a-functor-with-tables.inc"
  const auto dp = array({1, 2, 3, 4}, 2, 2);
  const auto area = vector({10, 100});
#include "ufuncs/shapes-align-at-the-last-axis.inc"
}

TEST_CASE("builtins.md", "[examples]") {
  const Space exec;
  const auto x = vector({-1.25, 0.5, 2.5});
#include "builtins/clip-round-and-isclose.inc"
}

#include "reductions/your-own-reducer.hpp"

TEST_CASE("reductions.md", "[examples]") {
  const Space exec;
  const auto x = array({1, 5, 2, 7, 0, 3}, 2, 3);
  const auto cells = vector<int>({2, 0, 2});
  const auto charge = vector({0, 0, 0});
#include "reductions/reductions-scans-and-scatter.inc"
  const auto speeds = array({1, 7, 5, 5}, 2, 2);
#include "reductions/your-own-reducer-2.inc"
}

TEST_CASE("sorting.md", "[examples]") {
  const Space exec;
  const auto cell = vector<int>({2, 0, 2, 1});
  const auto weight = vector({0.5, 0.05, 0.3, 0.9});
#include "sorting/selecting-sorting-and-searching.inc"
  const auto height = array({0, 100, 300, 0, 200, 400}, 2, 3);
  const auto temperature = array({288, 287, 285, 290, 286, 284}, 2, 3);
#include "sorting/searching-and-interpolating.inc"
#include "sorting/selecting.inc"
}

TEST_CASE("statistics.md", "[examples]") {
  const Space exec;
  const auto sst = array({10, 20, std::numeric_limits<double>::quiet_NaN(), 24, 14, 28}, 3, 2);
  const auto area = vector({1, 2, 1});
#include "statistics/statistics-and-random-numbers.inc"
  const auto ids = vector<int>({3, 0});
  const auto velocity = vector({0, 0});
  const int step = 1;
#include "statistics/random-numbers.inc"
}

TEST_CASE("fusion.md", "[examples]") {
  const Space exec;
  const auto a = vector({1, 2, 3});
  const auto b = vector({4, 5, 6});
  const auto c = vector({0, 0, 0});
  const auto counts = vector<int>({0, 0});
#include "fusion/fusion.inc"
}

TEST_CASE("indexing.md", "[examples]") {
  const Space exec;
  const auto a = array({0, 1, 2, 3, 4, 5, 6, 7}, 2, 4);
#include "indexing/indexing-and-assignment.inc"
  const auto u = vector({0, 4, 0, 8});
#include "indexing/stencils.inc"
}

#include "gufuncs/a-team-for-each-slice.hpp"
#include "gufuncs/generalized-ufuncs.hpp"
#include "gufuncs/signatures.hpp"

TEST_CASE("gufuncs.md", "[examples]") {
  const Space exec;
  const auto field = array({1, 2, 4, 2, 5, 9}, 2, 3);
  const auto down = array({0, 0, 0}, 1, 3);
  const auto x = vector({0, 1, 3, 7});
#include "gufuncs/a-team-for-each-slice.inc"
#include "gufuncs/generalized-ufuncs.inc"
#include "gufuncs/signatures.inc"
}

#include "kernels/launching-blocks-of-threads.hpp"
#include "kernels/ufuncs-and-reductions-2.hpp"
#include "kernels/ufuncs-and-reductions.hpp"

TEST_CASE("kernels.md", "[examples]") {
  const Space exec;
  const auto scores = array({0, 1, 2, 2}, 2, 2);
  const auto x = vector(ku::test::counting<float>(512));
  const Kokkos::View<double**> dp("dp", 2, 2);
  ku::into(dp) = array({2, 4, 6, 2}, 2, 2);
#include "kernels/launching-blocks-of-threads.inc"
#include "kernels/ufuncs-and-reductions-2.inc"
#include "kernels/ufuncs-and-reductions.inc"
}

TEST_CASE("views.md", "[examples]") {
  const Space exec;
  const auto view = array<float>({1, 2, 3, 4}, 2, 2);
#include "views/anyview.inc"
}

}  // namespace docs

// A specialisation has to be outside other namespaces.
using docs::cover;
#include "own-arrays/array-traits.hpp"

namespace docs {

#include "own-arrays/packs-and-other-elements.hpp"

TEST_CASE("own-arrays.md", "[examples]") {
  const Space exec;
  std::array<double, 8> fortran{1, 2, 3, 4, 5, 6, 10, 100};
  double* const dp_data = fortran.data();
  double* const area_data = &fortran[6];
  const std::size_t ncol = 2;
  const std::size_t nlev = 3;
#include "own-arrays/a-fortran-array.inc"
#include "own-arrays/array-traits.inc"
#include "own-arrays/containers-and-mdspan.inc"
#include "own-arrays/packs-and-other-elements.inc"
}

TEST_CASE("run-time.md", "[examples]") {
  const Space exec;
  ku::save_npy("u.npy", vector<float, Kokkos::HostSpace>({3, 5}));
  ku::save_npy("v.npy", vector<float, Kokkos::HostSpace>({4, 12}));
#include "run-time/anyview-operands.inc"

  const std::string name = "multiply";
  const std::string type = "float64";
  const auto u = vector<float>({3, 5});
  const auto wet = vector<bool>({true, false});
#include "run-time/registry.inc"
  const auto heights = array({3, 1, 2, 9, 8, 7}, 2, 3);
#include "run-time/routines.inc"
}

#ifdef KUFUNC_DOCS_LINALG
#include "linalg/kufunc-linalg.hpp"

TEST_CASE("linalg.md", "[examples]") {
  const Space exec;
  const auto a = array({2, 0, 0, 4, 0, 1, 1, 0}, 2, 2, 2);
  const auto b = vector({2, 8});
#include "linalg/kufunc-linalg.inc"
}

TEST_CASE("linalg.md: tridiagonal systems", "[examples]") {
  const Space exec;
  const auto beside = vector({-1, -1});
  const auto diagonal = vector({2, 2, 2});
  const auto columns = array({1, 0, 0, 0, 1, 4}, 3, 2);
#include "linalg/tridiagonal-systems.inc"
}
#endif

}  // namespace docs

// Outside `docs`, so that the reference's variables do not shadow the guide's ufuncs.
namespace reference {

namespace ku = kufunc;
using docs::show;

#include "reference.cases"

}  // namespace reference

namespace docs {

// After all the others.
TEST_CASE("every cpp block has run", "[examples]") { check_coverage(false); }

#ifdef KUFUNC_DOCS_MPI
#include "reproducible/the-same-bits-everywhere-and-mpi.hpp"

TEST_CASE("reproducible.md", "[mpi]") {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  // Each of the two ranks has a small term that a plain sum would lose.
  const Space exec;
  const auto rho = vector({rank == 0 ? 1e20 : -1e20, 1, 7});
  const auto wet = vector<bool>({true, true, false});
#include "reproducible/the-same-bits-everywhere-and-mpi.inc"
  CHECK(mass == 2);

  MPI_Finalize();
  check_coverage(true);
}
#endif

TEST_CASE("builtins.md has the registry's table", "[table]") {
  std::ostringstream text;
  text << std::ifstream(KUFUNC_DOCS_PAGE).rdbuf();
  const std::string page = text.str();
  const std::string opening = "<!-- registry -->\n";
  const std::size_t start = page.find(opening);
  const std::size_t end = page.find("<!-- end of registry -->", start);
  REQUIRE(end != std::string::npos);

  const std::string current =
      page.substr(0, start) + opening + "\n" + ufunc_table() + "\n" + page.substr(end);
  if (page == current) return;

  // Catch2 would wrap the command.
  const std::filesystem::path rewritten = std::filesystem::absolute("builtins.md.new");
  std::ofstream(rewritten) << current;
  std::cerr << "cp " << rewritten << " \"" KUFUNC_DOCS_PAGE "\"\n";
  FAIL("The table differs from the registry. The cp command above rewrites it.");
}

}  // namespace docs
