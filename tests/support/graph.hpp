#pragma once

#include <kufunc/backend/backend.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <optional>
#include <stdexcept>

namespace kufunc::test {

#ifdef KUFUNC_DETAIL_RUNTIME

/// It throws, because one of Catch2's assertions under a constructor can hang nvcc.
inline void require_success(KUFUNC_DETAIL_RUNTIME(Error_t) status) {
  if (status != KUFUNC_DETAIL_RUNTIME(Success))
    throw std::runtime_error(KUFUNC_DETAIL_RUNTIME(GetErrorString)(status));
}

#define KUFUNC_REQUIRE_GPU(function, ...) \
  require_success(KUFUNC_DETAIL_RUNTIME(function)(__VA_ARGS__))

/// An instance on a stream of its own, and the graph that was last captured from it.
class GraphRecorder {
 public:
  explicit GraphRecorder(bool is_blocking = true) {
    KUFUNC_REQUIRE_GPU(StreamCreateWithFlags, &stream_,
                       is_blocking ? KUFUNC_DETAIL_RUNTIME(StreamDefault)
                                   : KUFUNC_DETAIL_RUNTIME(StreamNonBlocking));
    exec_.emplace(stream_);
  }
  ~GraphRecorder() {
    // A test that throws leaves the stream capturing.
    if (is_capturing_) static_cast<void>(KUFUNC_DETAIL_RUNTIME(StreamEndCapture)(stream_, &graph_));
    destroy_graph();
    exec_.reset();
    static_cast<void>(KUFUNC_DETAIL_RUNTIME(StreamDestroy)(stream_));
  }
  GraphRecorder(const GraphRecorder&) = delete;
  GraphRecorder& operator=(const GraphRecorder&) = delete;

  const Kokkos::DefaultExecutionSpace& exec() const { return *exec_; }

  /// Fails the test if the work invalidates the capture. Returns the graph's number of nodes.
  template <class Work>
  std::size_t capture(const Work& work) {
    destroy_graph();
    KUFUNC_REQUIRE_GPU(StreamBeginCapture, stream_, KUFUNC_DETAIL_RUNTIME(StreamCaptureModeGlobal));
    is_capturing_ = true;
    work();
    is_capturing_ = false;
    KUFUNC_REQUIRE_GPU(StreamEndCapture, stream_, &graph_);
    std::size_t nodes = 0;
    KUFUNC_REQUIRE_GPU(GraphGetNodes, graph_, nullptr, &nodes);
    return nodes;
  }

  /// Only the executable outlives its first launch, as in many programs.
  void replay() {
    if (executable_ == nullptr) {
      KUFUNC_REQUIRE_GPU(GraphInstantiateWithFlags, &executable_, graph_, 0);
      KUFUNC_REQUIRE_GPU(GraphDestroy, graph_);
      graph_ = nullptr;
    }
    KUFUNC_REQUIRE_GPU(GraphLaunch, executable_, stream_);
    exec().fence();
  }

  void destroy_graph() {
    if (executable_ != nullptr)
      static_cast<void>(KUFUNC_DETAIL_RUNTIME(GraphExecDestroy)(executable_));
    if (graph_ != nullptr) static_cast<void>(KUFUNC_DETAIL_RUNTIME(GraphDestroy)(graph_));
    executable_ = nullptr;
    graph_ = nullptr;
  }

 private:
  KUFUNC_DETAIL_RUNTIME(Stream_t) stream_ = nullptr;
  KUFUNC_DETAIL_RUNTIME(Graph_t) graph_ = nullptr;
  KUFUNC_DETAIL_RUNTIME(GraphExec_t) executable_ = nullptr;
  std::optional<Kokkos::DefaultExecutionSpace> exec_;
  bool is_capturing_ = false;
};

#undef KUFUNC_REQUIRE_GPU

#else

/// Without graphs, kufunc is only told of a capture, and its kernels run at once.
class GraphRecorder {
 public:
  GraphRecorder() = default;
  ~GraphRecorder() { detail::simulated_capture = detail::CaptureState::none; }
  GraphRecorder(const GraphRecorder&) = delete;
  GraphRecorder& operator=(const GraphRecorder&) = delete;

  const Kokkos::DefaultExecutionSpace& exec() const { return exec_; }

  template <class Work>
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): tests call both classes alike
  void capture(const Work& work) {
    detail::simulated_capture = detail::CaptureState::active;
    work();
    detail::simulated_capture = detail::CaptureState::none;
  }

 private:
  Kokkos::DefaultExecutionSpace exec_;
};

#endif

}  // namespace kufunc::test
