#pragma once

#include <kufunc/python/detail/python_operands.hpp>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace kufunc::detail {

/// Reads NumPy's keywords, and those for kufunc's own options.
class PythonOptions {
 public:
  PythonOptions(std::string_view name, PythonOperands& operands)
      : name_(name), operands_(operands) {}

  const Options& options() const { return options_; }

  /// What the call returns if it was given `out`: that array, or the tuple of several.
  nb::object outputs() const { return outputs_; }

  void set(std::string_view keyword, nb::handle value) {
    constexpr auto flags = std::to_array<std::pair<std::string_view, bool Options::*>>(
        {{"descending", &Options::descending},
         {"include_initial", &Options::include_initial},
         {"keepdims", &Options::keepdims},
         {"no_copy", &Options::no_copy},
         {"reproducible", &Options::reproducible},
         {"skip_nan", &Options::skip_nan},
         {"unchecked", &Options::unchecked},
         {"upper", &Options::upper}});
    for (const auto& [known, flag] : flags) {
      if (known != keyword) continue;
      options_.*flag = static_cast<bool>(nb::bool_(value));
      return;
    }
    if (!set_axes(keyword, value) && !set_operand(keyword, value) && !set_setting(keyword, value))
      throw TypeError(concat(name_, ": it has no keyword \"", keyword, "\""));
  }

 private:
  bool set_axes(std::string_view keyword, nb::handle value) {
    if (keyword == "axis") {
      options_.all_axes = value.is_none();
      if (!value.is_none()) options_.axis = as_axes(keyword, value);
    } else if (keyword == "axes") {
      if (value.is_none()) return true;
      std::vector<Shape> lists;
      for (const nb::handle list : value) lists.push_back(as_axes(keyword, list));
      options_.axes = std::move(lists);
    }
    return keyword == "axis" || keyword == "axes";
  }

  bool set_operand(std::string_view keyword, nb::handle value) {
    const auto read = [&](std::optional<AnyOperand>& option, bool is_default) {
      if (!is_default) option = operands_.add(value);
      return true;
    };
    if (keyword == "where") return read(options_.where, value.ptr() == Py_True);
    if (keyword == "initial") return read(options_.initial, value.is_none());
    if (keyword == "weights") return read(options_.weights, value.is_none());
    if (keyword != "out") return false;
    if (value.is_none()) return true;
    const nb::tuple arrays =
        nb::isinstance<nb::tuple>(value) ? nb::borrow<nb::tuple>(value) : nb::make_tuple(value);
    for (const nb::handle array : arrays) options_.out.push_back(operands_.add(array, true));
    outputs_ = arrays.size() == 1 ? nb::object(arrays[0]) : nb::object(arrays);
    return true;
  }

  bool set_setting(std::string_view keyword, nb::handle value) {
    if (keyword == "dtype") {
      if (!value.is_none()) options_.dtype = as_dtype(value);
    } else if (keyword == "casting") {
      options_.casting = parse_casting(nb::str(value).c_str());
    } else if (keyword == "ddof") {
      options_.ddof = static_cast<double>(nb::float_(value));
    } else if (keyword == "side") {
      const std::string side = nb::str(value).c_str();
      if (side != "left" && side != "right")
        throw ValueError(concat(name_, R"(: side is "left" or "right", and not ")", side, "\""));
      options_.side_right = side == "right";
    } else {
      return false;
    }
    return true;
  }

  Shape as_axes(std::string_view keyword, nb::handle value) const {
    const bool is_list = nb::isinstance<nb::tuple>(value) || nb::isinstance<nb::list>(value);
    Shape axes;
    for (const nb::handle item : is_list ? nb::tuple(value) : nb::make_tuple(value)) {
      std::int64_t axis = 0;
      if (!nb::try_cast(item, axis))
        throw TypeError(concat(name_, ": ", keyword, " takes integers"));
      axes.push_back(axis);
    }
    return axes;
  }

  /// It takes a name, a Python type, or any library's type or dtype that prints as one.
  static DType as_dtype(nb::handle value) {
    const nb::object named = value.is_type() ? nb::getattr(value, "__name__") : nb::borrow(value);
    const std::string text = nb::str(nb::handle(named)).c_str();
    if (text == "int") return DType::int64;
    if (text == "float") return DType::float64;
    if (text == "complex") return DType::complex128;
    return parse_dtype(std::string_view(text).substr(text.rfind('.') + 1));
  }

  std::string_view name_;
  PythonOperands& operands_;
  Options options_;
  nb::object outputs_;
};

}  // namespace kufunc::detail
