#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace kufunc::cli {

/// A mistake in the command line itself.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Request {
  enum class Command { list, info, run };

  Command command = Command::list;
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<std::string> dtype;
  std::string casting = "same_kind";
  std::optional<std::string> axis;
  bool keepdims = false;
  bool reproducible = false;
  bool skip_nan = false;
  std::optional<std::string> weights;
  std::optional<double> ddof;
  bool descending = false;
  bool upper = false;
  bool side_right = false;
};

/// Gives nothing once it has printed the help or the version. Throws UsageError.
std::optional<Request> parse_request(std::vector<std::string> arguments);

}  // namespace kufunc::cli
