// The forces of the molecular dynamics job, beside one plain Kokkos loop over the same pairs.
#include "jobs/molecules.hpp"

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

struct PlainPair {
  Matrix<double> x, depth, force;
  Vector<std::int64_t> kind, first, second;
  double box;

  KOKKOS_FUNCTION void operator()(std::size_t pair, double& energy, double& virial) const {
    const std::int64_t i = first(pair);
    const std::int64_t j = second(pair);
    double d[3];
    double r2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
      d[axis] = x(i, axis) - x(j, axis);
      d[axis] -= box * std::rint(d[axis] / box);
      r2 += d[axis] * d[axis];
    }
    const double s6 = 1 / (r2 * r2 * r2);
    const double well = 4 * depth(kind(i), kind(j)) * s6;
    energy += well * (s6 - 1);
    virial += well * (12 * s6 - 6);
    for (int axis = 0; axis < 3; ++axis) {
      const double push = well * (12 * s6 - 6) / r2 * d[axis];
      Kokkos::atomic_add(&force(i, axis), push);
      Kokkos::atomic_sub(&force(j, axis), push);
    }
  }
};

void interact_atoms(benchmark::State& state) {
  constexpr int bits = on_host ? 5 : 6;
  constexpr int count = 1 << 3 * bits;
  constexpr double box = 1.25 * (1 << bits);
  const auto x = random_array<Matrix<double>>(count, 3);
  const Matrix<double> v("v", count, 3);
  const Matrix<double> force("force", count, 3);
  const Matrix<double> depth("depth", 2, 2);
  const auto kind = eval(arange(count) % 3 % 2);
  into(x) =
      1.25 * ((expand_dims(arange(count), 1) >> bits * arange(3)) % (1 << bits)) + lazy(x) / 400;
  into(depth) = 1 + reshape(arange(4) % 3 == 0, 2, 2);
  const auto pairs = molecules::list_pairs(Space{}, x, v, kind, box, 2.8);
  const PlainPair plain{
      x,  depth, Matrix<double>("force", count, 3), kind, std::get<0>(pairs), std::get<1>(pairs),
      box};
  const Kokkos::View<double> energy("energy");
  const Kokkos::View<double> virial("virial");
  compare(state,
          {.bytes = bytes_of(x, force, plain.first, plain.second),
           .kufunc = [&] { molecules::interact(Space{}, x, kind, pairs, depth, box, force); },
           .plain =
               [&] {
                 Kokkos::deep_copy(Space{}, plain.force, 0);
                 Kokkos::parallel_reduce("plain", plain.first.size(), plain, energy, virial);
               },
           .agree = [&] { return agree(force, plain.force, 1e-9); }});
}

[[maybe_unused]] const bool molecule_cases = add_case("job: forces between atoms", interact_atoms);

}  // namespace
}  // namespace kufunc::perf
