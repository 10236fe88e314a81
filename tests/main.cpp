#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

int main(int argc, char** argv) {
  Catch::Session session;
  if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;

  // CTest lists the tests on machines that may have no GPU to initialise.
  const auto& config = session.configData();
  if (config.listTests || config.listTags || config.showHelp) return session.run();

  // The command line is Catch2's; Kokkos takes its settings from KOKKOS_* variables.
  const Kokkos::ScopeGuard kokkos;
  return session.run();
}
