// Lets the Python tests call the built-ins. It answers one line for each line of:
//   spaces | sleef | names | loops NAME | identity NAME
//   resolve NAME OPERAND... | call SPACE NAME OPERAND... | METHOD SPACE AXIS NAME OPERAND...
//   print SPACE FILE | round SPACE DECIMALS FILE | isclose SPACE RTOL ATOL FILE FILE
//   routine SPACE NAME OPTION... inputs OPERAND...
// An operand names a .npy file; with "weak:" in front, its one value is passed as a C++ number.
// Results go to the files 0.npy, 1.npy and so on. Printed text has "|" for each line break.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <iostream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#ifdef KUFUNC_ENABLE_LINALG
#include <kufunc/linalg.hpp>
#endif

namespace ku = kufunc;
using ku::detail::concat;

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Device = Kokkos::DefaultExecutionSpace;
using HostArray = ku::AnyView<Kokkos::HostSpace>;

#ifdef KUFUNC_ENABLE_SLEEF
constexpr bool uses_sleef = true;
#else
constexpr bool uses_sleef = false;
#endif

template <class Space>
const ku::Registry<Space>& registry() {
  static const auto all = [] {
    auto entries = ku::builtins<Space>();
#ifdef KUFUNC_ENABLE_LINALG
    ku::linalg::register_all(entries);
#endif
    return entries;
  }();
  return all;
}

std::string next_word(std::istream& request) {
  std::string word;
  request >> word;
  return word;
}

ku::AnyOperand operand_named(const std::string& word) {
  if (!word.starts_with("weak:")) return ku::load_npy(word);
  const HostArray scalar = ku::load_npy(word.substr(word.find(':') + 1));
  return ku::visit_dtype(scalar.dtype(), [&]<class T>(std::type_identity<T>) {
    return ku::AnyOperand(scalar.as<T, 0>()());
  });
}

std::vector<ku::AnyOperand> read_operands(std::istream& request) {
  std::vector<ku::AnyOperand> operands;
  for (std::string word; request >> word;) operands.push_back(operand_named(word));
  return operands;
}

/// Each option is its name, and then an operand unless it is a flag.
ku::Options read_options(std::istream& request) {
  ku::Options options;
  const auto listed = [&] {
    const auto numbers = ku::load_npy(next_word(request)).as<std::int64_t, 1>();
    return ku::Shape(std::span(numbers.data(), numbers.size()));
  };
  for (std::string word; request >> word && word != "inputs";) {
    if (word == "axis") options.axis = listed();
    if (word == "axes") {
      options.axes.emplace();
      for (const std::int64_t axis : listed()) options.axes->push_back({axis});
    }
    if (word == "where") options.where = operand_named(next_word(request));
    if (word == "weights") options.weights = operand_named(next_word(request));
    if (word == "ddof") options.ddof = operand_named(next_word(request)).value<double>();
    options.keepdims |= word == "keepdims";
    options.skip_nan |= word == "skip_nan";
    options.reproducible |= word == "reproducible";
    options.descending |= word == "descending";
    options.side_right |= word == "side_right";
  }
  return options;
}

template <class Space>
ku::AnyView<typename Space::memory_space> load_into(const std::string& file, ku::Order order) {
  const HostArray loaded = ku::load_npy(file);
  const auto array = ku::AnyView<typename Space::memory_space>::allocate(
      Space{}, "array", loaded.dtype(), loaded.shape(), order);
  ku::copy(Space{}, loaded, ku::out(array));
  return array;
}

template <class Space>
auto read_array(std::istream& request) {
  return load_into<Space>(next_word(request), ku::Order::column_major);
}

/// `at` gives its target.
template <class Space>
std::vector<ku::AnyView<typename Space::memory_space>> results_of(const std::string& verb,
                                                                  std::istream& request) {
  if (verb == "routine") {
    const auto& routine = registry<Space>().at(next_word(request));
    const ku::Options given = read_options(request);
    return routine(read_operands(request), given);
  }
  ku::Options options;
  if (verb != "call") {
    const std::string axis = next_word(request);
    options.all_axes = axis == "all";
    if (axis != "all" && axis != "none") options.axis = ku::Shape{std::stoi(axis)};
  }
  const auto& ufunc = registry<Space>().at(next_word(request));
  auto operands = read_operands(request);
  if (verb == "reduce") return ufunc.reduce(operands, options);
  if (verb == "accumulate") return ufunc.accumulate(operands, options);
  if (verb == "reduceat") return ufunc.reduceat(operands, options);
  if (verb == "outer") return ufunc.outer(operands, options);
  if (verb == "call") return ufunc(operands);

  const auto target = load_into<Space>("in0.npy", ku::Order::row_major);
  operands.front() = target;
  ufunc.at(operands);
  return {target};
}

/// A registry's entry takes no parameters, so these calls name the ufunc.
template <class Space>
ku::AnyView<typename Space::memory_space> result_with_parameters(const std::string& verb,
                                                                 std::istream& request) {
  const std::string first = next_word(request);
  if (verb == "round")
    return ku::round(Space{}, read_array<Space>(request), ku::decimals(std::stoi(first)));
  const auto atol = ku::atol(std::stod(next_word(request)));
  const auto a = read_array<Space>(request);
  return ku::isclose(Space{}, a, read_array<Space>(request), ku::rtol(std::stod(first)), atol,
                     ku::equal_nan);
}

template <class Space>
std::string call(const std::string& verb, std::istream& request) {
  if (verb == "print") {
    std::string text = ku::print(Space{}, read_array<Space>(request));
    std::ranges::replace(text, '\n', '|');
    return text;
  }
  const auto results = verb == "round" || verb == "isclose"
                           ? std::vector{result_with_parameters<Space>(verb, request)}
                           : results_of<Space>(verb, request);
  int count = 0;
  for (const auto& result : results) {
    const auto mirror = HostArray::allocate(Host{}, "mirror", result.dtype(), result.shape());
    ku::copy(Space{}, result, ku::out(mirror));
    ku::save_npy(concat(count++, ".npy"), mirror);
  }
  return concat(count);
}

std::string answer(std::istream& request) {
  const std::string verb = next_word(request);
  if (verb == "spaces")
    return std::same_as<Host, Device> ? Host::name() : concat(Host::name(), ", ", Device::name());
  if (verb == "sleef") return uses_sleef ? "yes" : "no";
  if (verb == "names") {
    auto names = registry<Device>().names();
    std::erase_if(names, [](const auto& name) { return registry<Device>().at(name).is_routine(); });
    return ku::detail::comma_separated(names);
  }
  if (verb != "loops" && verb != "identity" && verb != "resolve") {
    return next_word(request) == Host::name() ? call<Host>(verb, request)
                                              : call<Device>(verb, request);
  }

  const auto& ufunc = registry<Device>().at(next_word(request));
  if (verb == "loops") return concat(ufunc.name(), " ", ku::detail::comma_separated(ufunc.loops()));
  if (verb == "identity") {
    const auto& identity = ufunc.identity();
    return identity ? std::to_string(identity->value<double>()) : "none";
  }
  const ku::Resolution resolved = ufunc.resolve(read_operands(request));
  return to_string(ku::LoopDTypes{resolved.input_dtypes, resolved.output_dtypes});
}

}  // namespace

int main() try {
  const Kokkos::ScopeGuard kokkos;
  for (std::string line; std::getline(std::cin, line); std::cout << '\n' << std::flush) {
    std::istringstream request(line);
    try {
      std::cout << concat("ok ", answer(request));
    } catch (const ku::TypeError& error) {
      std::cout << "TypeError " << error.what();
    } catch (const ku::OverflowError& error) {
      std::cout << "OverflowError " << error.what();
    } catch (const ku::IndexError& error) {
      std::cout << "IndexError " << error.what();
    } catch (const ku::ShapeError& error) {
      std::cout << "ValueError " << error.what();
    } catch (const ku::ValueError& error) {
      std::cout << "ValueError " << error.what();
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
