#pragma once

#include <stdexcept>

namespace kufunc {

/// The base of everything kufunc throws. A call that throws has written nothing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes or ranks do not fit together.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// No loop takes the operands, or a conversion is not allowed.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// An argument of the right type and shape cannot be used.
class ValueError : public Error {
 public:
  using Error::Error;
};

/// An index is out of bounds.
class IndexError : public Error {
 public:
  using Error::Error;
};

/// An integer scalar does not fit the type that the loop computes in.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written.
class IoError : public Error {
 public:
  using Error::Error;
};

}  // namespace kufunc
