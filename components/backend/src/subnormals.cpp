#include <kufunc/backend/subnormals.hpp>

namespace kufunc::detail {
namespace {

// Standard C++ has no access to these modes.
#if defined(__x86_64__)
constexpr std::uint64_t flush_bits = 0x8040;  // MXCSR's FTZ and DAZ

std::uint64_t read_control() {
  std::uint32_t bits = 0;
  asm volatile("stmxcsr %0" : "=m"(bits));
  return bits;
}
void write_control(std::uint64_t control) {
  const auto bits = static_cast<std::uint32_t>(control);
  asm volatile("ldmxcsr %0" : : "m"(bits) : "memory");
}
#elif defined(__aarch64__)
constexpr std::uint64_t flush_bits = 1 << 24;  // FPCR's FZ

std::uint64_t read_control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void write_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
constexpr std::uint64_t flush_bits = 0;

std::uint64_t read_control() { return 0; }
void write_control(std::uint64_t /*bits*/) {}
#endif

}  // namespace

bool flushes_subnormals() { return (read_control() & flush_bits) != 0; }

KeepSubnormals::KeepSubnormals(bool wanted) : cleared_(wanted ? read_control() & flush_bits : 0) {
  if (cleared_ != 0) write_control(read_control() & ~cleared_);
}

KeepSubnormals::~KeepSubnormals() {
  if (cleared_ != 0) write_control(read_control() | cleared_);
}

}  // namespace kufunc::detail
