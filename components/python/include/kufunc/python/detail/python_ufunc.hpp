#pragma once

#include <kufunc/python/detail/python_options.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

// `kufunc.Ufunc`: a registry's entry as a Python callable.
namespace kufunc::detail {

struct PythonUfunc {
  AnyUfunc<DeviceSpace> on_device;
  /// Without this, host arrays are staged, and their results are copied back.
  std::optional<AnyUfunc<HostSideSpace>> on_host{};
  /// If the function has keywords of its own, this removes them, and gives the ufunc that has them.
  std::function<PythonUfunc(const nb::kwargs&)> configure{};
};

template <class Space>
std::vector<PythonArray> run_method(const AnyUfunc<Space>& ufunc, Method method,
                                    const std::vector<AnyOperand>& inputs, const Options& options) {
  const auto views = [&] {
    switch (method) {
      case Method::reduce: return ufunc.reduce(inputs, options);
      case Method::accumulate: return ufunc.accumulate(inputs, options);
      case Method::reduceat: return ufunc.reduceat(inputs, options);
      case Method::at: return ufunc.at(inputs, options);
      case Method::outer: return ufunc.outer(inputs, options);
      default: return ufunc(inputs, options);
    }
  }();
  std::vector<PythonArray> results;
  results.reserve(views.size());
  for (const auto& view : views) results.push_back({Tensor::of(view)});
  return results;
}

/// One call from Python, with its arguments where NumPy has them.
class PythonCall {
 public:
  PythonCall(const PythonUfunc& ufunc, Method method, const nb::args& args,
             const nb::kwargs& kwargs)
      : ufunc_(ufunc), method_(method), operands_(name()), options_(name(), operands_) {
    require_kokkos();
    if (method == Method::at) {
      read_updates(args);
    } else if (method == Method::call || method == Method::outer) {
      read_operands(args, kwargs.contains("out"));
    } else {
      read_reduction(args, kwargs);
    }
    for (const auto [keyword, value] : kwargs) options_.set(nb::str(keyword).c_str(), value);
  }

  nb::object run() const {
    const bool wants_host = !operands_.has_device_array();
    std::vector<PythonArray> results;
    {
      const nb::gil_scoped_release while_working;
      results = wants_host && ufunc_.on_host
                    ? run_method(*ufunc_.on_host, method_, inputs_, options_.options())
                    : run_method(ufunc_.on_device, method_, inputs_, options_.options());
      operands_.finish();
    }
    if (options_.outputs().is_valid()) return options_.outputs();
    nb::list arrays;
    for (PythonArray& result : results)
      arrays.append(wants_host && !result.tensor.is_on_host() ? result.copied(true)
                                                              : std::move(result));
    if (results.empty()) return nb::none();
    return results.size() == 1 ? nb::object(arrays[0]) : nb::object(nb::tuple(arrays));
  }

  Resolution resolve() const { return ufunc_.on_device.resolve(inputs_, options_.options()); }

 private:
  const std::string& name() const { return ufunc_.on_device.name(); }

  /// A ufunc's outputs may follow its inputs. `put` and `permute` write to some of theirs.
  void read_operands(const nb::args& args, bool has_out) {
    const AnyUfunc<DeviceSpace>& entry = ufunc_.on_device;
    const bool has_outputs = !entry.is_routine() && !has_out && args.size() > entry.input_count();
    const bool may_write = entry.is_routine() && entry.output_count() == 0;
    nb::list outputs;
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (has_outputs && i >= entry.input_count()) {
        outputs.append(args[i]);
      } else {
        inputs_.push_back(operands_.add(args[i], may_write && nb::hasattr(args[i], "__dlpack__")));
      }
    }
    if (has_outputs) options_.set("out", nb::tuple(outputs));
  }

  void read_reduction(const nb::args& args, const nb::kwargs& kwargs) {
    constexpr auto keywords =
        std::to_array({"axis", "dtype", "out", "keepdims", "initial", "where"});
    const std::size_t count = method_ == Method::reduceat ? 2 : 1;
    if (args.size() > count + keywords.size())
      throw TypeError(concat(name(), ": too many arguments"));
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (i < count) {
        inputs_.push_back(operands_.add(args[i]));
      } else if (const char* const keyword = keywords.at(i - count); kwargs.contains(keyword)) {
        throw TypeError(concat(name(), ": ", keyword, " is given twice"));
      } else {
        options_.set(keyword, args[i]);
      }
    }
  }

  /// Several indices come as one tuple.
  void read_updates(const nb::args& args) {
    for (std::size_t i = 0; i < args.size(); ++i) {
      const nb::object argument = args[i];
      const bool is_list = i == 1 && nb::isinstance<nb::tuple>(argument);
      for (const nb::handle operand :
           is_list ? nb::borrow<nb::tuple>(argument) : nb::make_tuple(argument))
        inputs_.push_back(operands_.add(operand, i == 0));
    }
  }

  const PythonUfunc& ufunc_;
  Method method_;
  PythonOperands operands_;
  PythonOptions options_;
  std::vector<AnyOperand> inputs_;
};

template <Method method>
nb::object call_from_python(const PythonUfunc& self, const nb::args& args,
                            const nb::kwargs& kwargs) {
  if (!self.configure) return PythonCall(self, method, args, kwargs).run();
  const PythonUfunc configured = self.configure(kwargs);
  return PythonCall(configured, method, args, kwargs).run();
}

inline nb::tuple dtype_names(std::span<const DType> inputs, std::span<const DType> outputs) {
  nb::list names;
  for (const std::span dtypes : {inputs, outputs}) {
    for (const DType dtype : dtypes) names.append(to_string(dtype));
  }
  return nb::tuple(names);
}

inline void bind_ufunc(nb::module_& scope) {
  const auto loops = [](const PythonUfunc& self) {
    nb::list found;
    for (const LoopDTypes& loop : self.on_device.loops())
      found.append(dtype_names(loop.inputs, loop.outputs));
    return found;
  };
  const auto resolve = [](const PythonUfunc& self, const nb::args& args, const nb::kwargs& kwargs) {
    const Resolution found = PythonCall(self, Method::call, args, kwargs).resolve();
    return dtype_names(found.input_dtypes, found.output_dtypes);
  };
  const auto identity = [](const PythonUfunc& self) -> nb::object {
    const std::optional<AnyOperand>& held = self.on_device.identity();
    if (!held) return nb::none();
    return visit_dtype(held->dtype(), [&]<class T>(std::type_identity<T>) {
      return as_python_number(held->value<T>());
    });
  };
  nb::class_<PythonUfunc>(scope, "Ufunc", "A function of a kufunc registry, with NumPy's keywords.",
                          nb::dynamic_attr())
      .def("__call__", call_from_python<Method::call>)
      .def("reduce", call_from_python<Method::reduce>)
      .def("accumulate", call_from_python<Method::accumulate>)
      .def("reduceat", call_from_python<Method::reduceat>)
      .def("at", call_from_python<Method::at>)
      .def("outer", call_from_python<Method::outer>)
      .def("resolve", resolve, "The dtypes of the loop that this call would take.")
      .def_prop_ro("loops", loops, "The dtypes of each loop: its inputs, and then its outputs.")
      .def_prop_ro("identity", identity)
      .def_prop_ro("signature", [](const PythonUfunc& self) { return self.on_device.signature(); })
      .def_prop_ro("nin", [](const PythonUfunc& self) { return self.on_device.input_count(); })
      .def_prop_ro("nout", [](const PythonUfunc& self) { return self.on_device.output_count(); })
      .def("__repr__", [](const PythonUfunc& self) {
        return concat("<kufunc.Ufunc ", self.on_device.name(), ">");
      });
}

}  // namespace kufunc::detail
