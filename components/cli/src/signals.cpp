#include "signals.hpp"

#include <array>
#include <csignal>
#include <filesystem>
#include <pthread.h>
#include <string>
#include <unistd.h>
#include <vector>

namespace kufunc::cli {
namespace {

/// Those by which a user, a closed pipe or a batch system ends a program.
constexpr std::array ending_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

/// Only the writing thread touches the names, and it changes them only while signals are blocked.
/// They are never destroyed, because a signal may come while the program exits.
std::vector<std::string>* temporaries = nullptr;
pthread_t writer;

sigset_t ending_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : ending_signals) sigaddset(&set, number);
  return set;
}

/// Gives the writing thread its earlier mask of signals back.
class MaskGuard {
 public:
  MaskGuard() { ::pthread_sigmask(SIG_BLOCK, nullptr, &earlier_); }
  MaskGuard(const MaskGuard&) = delete;
  MaskGuard& operator=(const MaskGuard&) = delete;
  ~MaskGuard() { ::pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

void block_signals() {
  const sigset_t set = ending_set();
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

void note_temporary(const std::filesystem::path& name) {
  const MaskGuard guard;
  block_signals();
  temporaries->push_back(name.string());
}

void clean_up_and_end(int number) {
  // On any other thread this would race with the creation of a file.
  if (::pthread_equal(::pthread_self(), writer) == 0) {
    ::pthread_kill(writer, number);
    return;
  }
  for (const std::string& name : *temporaries) ::unlink(name.c_str());
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void install_handlers() {
  temporaries = new std::vector<std::string>;
  writer = ::pthread_self();
  struct sigaction action{};
  action.sa_handler = clean_up_and_end;
  action.sa_mask = ending_set();
  action.sa_flags = SA_RESTART;
  for (const int number : ending_signals) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    struct sigaction earlier{};
    ::sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler == SIG_DFL) ::sigaction(number, &action, nullptr);
  }
}

}  // namespace

void write_results(std::span<const detail::NpyFile> files) {
  install_handlers();
  const MaskGuard guard;
  detail::write_npy(files, {.before_temporary = note_temporary, .before_renames = block_signals});
}

}  // namespace kufunc::cli
