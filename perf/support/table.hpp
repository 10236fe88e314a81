#pragma once

#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace kufunc::perf {

/// Prints the counters that `compare` sets, as a Markdown table.
class RatioTable : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    const Kokkos::DefaultExecutionSpace exec;
    std::printf("%s, concurrency %d; median microseconds per call\n\n",
                Kokkos::DefaultExecutionSpace::name(), exec.concurrency());
    std::printf("| %-40s | %10s | %10s | %10s | %10s | %8s |\n", "Workload", "kufunc", "copy",
                "plain", "efficiency", "speed-up");
    std::printf("|---|--:|--:|--:|--:|--:|\n");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string& name = run.run_name.function_name;
      if (!run.counters.contains("kufunc")) {
        failed_ = true;
        std::printf("| %-40s | wrong result |\n", name.c_str());
        continue;
      }
      const double own = run.counters.at("kufunc");
      const double copy = run.counters.at("copy");
      std::printf("| %-40s | %10.3f | %10.3f | ", name.c_str(), own, copy);
      if (const auto plain = run.counters.find("plain"); plain != run.counters.end()) {
        std::printf("%10.3f | %10.3f | %8.2f |\n", plain->second.value, copy / own,
                    plain->second / own);
      } else {
        std::printf("%10s | %10.3f | %8s |\n", "", copy / own, "");
      }
      efficiencies_.push_back(copy / own);
      if (!run.report_label.empty()) kinds_[run.report_label].emplace_back(copy / own, name);
      std::fflush(stdout);
    }
  }

  void Finalize() override {
    if (efficiencies_.empty()) return;
    std::ranges::sort(efficiencies_);
    std::printf("\nEfficiency of %zu cases: median %.3f, lowest %.3f\n", efficiencies_.size(),
                efficiencies_[efficiencies_.size() / 2], efficiencies_.front());
    if (kinds_.empty()) return;
    std::printf("\n| Kind | Cases | Median | Lowest | Its case |\n|---|--:|--:|--:|---|\n");
    for (auto& [kind, cases] : kinds_) {
      std::ranges::sort(cases);
      std::printf("| %-14s | %3zu | %.2f | %.2f | %s |\n", kind.c_str(), cases.size(),
                  cases[cases.size() / 2].first, cases.front().first, cases.front().second.c_str());
    }
  }

  bool failed() const { return failed_; }

 private:
  std::vector<double> efficiencies_;
  /// A case's label names its kind. Each has its efficiency and its name.
  std::map<std::string, std::vector<std::pair<double, std::string>>> kinds_;
  bool failed_ = false;
};

}  // namespace kufunc::perf
