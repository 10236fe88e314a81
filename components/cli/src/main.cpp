#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "commands.hpp"
#include "request.hpp"

int main(int argc, char** argv) try {
  // A limit on file size then fails the write, which is undone, rather than ending the program.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  if (const auto request = kufunc::cli::parse_request({argv + 1, argv + argc})) {
    kufunc::cli::execute(*request, std::cout);
  }
  if (std::cout.flush()) return EXIT_SUCCESS;
  std::cerr << "kufunc: cannot write to standard output\n";
  return EXIT_FAILURE;
} catch (const kufunc::cli::UsageError& error) {
  std::cerr << "kufunc: " << error.what() << "\nRun kufunc --help for the usage.\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "kufunc: " << error.what() << '\n';
  return EXIT_FAILURE;
}
