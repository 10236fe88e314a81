// usage: jobs [NAME]
// Runs a small case of each job, or of one, on every backend, and checks it against known answers.
#include <exception>
#include <string>

#include "checker.hpp"

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  jobs::Jobs all = jobs::textbook_jobs();
  all.merge(jobs::numpy_jobs());
  const std::string wanted = argc > 1 ? argv[1] : "";
  if (!wanted.empty() && !all.contains(wanted)) {
    std::fputs("usage: jobs [NAME], where the names are", stderr);
    for (const auto& [name, run] : all) std::fprintf(stderr, " %s", name.c_str());
    std::fputs("\n", stderr);
    return 2;
  }

  jobs::Checker check;
  for (const auto& [name, run] : all) {
    if (!wanted.empty() && wanted != name) continue;
    std::puts(name.c_str());
    run(check);
  }
  return check.wrong() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "jobs: %s\n", error.what());
  return 1;
}
