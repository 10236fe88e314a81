#include "handshake.hpp"

#include <kufunc/core/text.hpp>

#include <cstring>
#include <tuple>

namespace kufunc::detail {
namespace {

constexpr int no_rank = -1;

/// What must be the same on all ranks.
struct CallSignature {
  Shape shape;
  DType dtype = DType::user;
  std::int64_t partial_size = 0;
  std::size_t name_hash = 0;
  bool has_initial = false;
  bool is_binned = false;

  friend bool operator==(const CallSignature&, const CallSignature&) = default;
};

using ErrorTypes =
    std::tuple<ShapeError, TypeError, ValueError, IndexError, OverflowError, IoError, Error>;
constexpr std::size_t other_error = std::tuple_size_v<ErrorTypes> - 1;

/// The combined status of some consecutive ranks.
struct RankStatus {
  int first_rank = 0;
  CallSignature first{};
  int differing_rank = no_rank;  ///< the first whose signature differs
  CallSignature differing{};
  int failed_rank = no_rank;  ///< the first that failed
  std::size_t error_type = other_error;
  std::int64_t elements = 0;

  void append(const RankStatus& later) {
    elements += later.elements;
    if (failed_rank == no_rank) {
      failed_rank = later.failed_rank;
      error_type = later.error_type;
    }
    if (differing_rank != no_rank) return;
    differing_rank = later.first == first ? later.differing_rank : later.first_rank;
    differing = later.first == first ? later.differing : later.first;
  }
};

/// MPI need not align its buffers for a type that it knows only as bytes.
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void append_statuses(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  for (std::size_t i = 0; i < static_cast<std::size_t>(*count); ++i) {
    RankStatus both;
    RankStatus second;
    std::memcpy(&both, as_bytes(earlier) + i * sizeof(RankStatus), sizeof(RankStatus));
    std::memcpy(&second, as_bytes(later) + i * sizeof(RankStatus), sizeof(RankStatus));
    both.append(second);
    std::memcpy(as_bytes(later) + i * sizeof(RankStatus), &both, sizeof(RankStatus));
  }
}

RankStatus exchange_status(const Communicator& comm, RankStatus own) {
  own.first_rank = comm.rank();
  comm.all_reduce(&own, sizeof(own), &append_statuses);
  return own;
}

template <std::size_t Type = 0>
std::size_t type_of_error(const std::exception& error) {
  if constexpr (Type < other_error) {
    if (dynamic_cast<const std::tuple_element_t<Type, ErrorTypes>*>(&error) == nullptr)
      return type_of_error<Type + 1>(error);
  }
  return Type;
}

template <std::size_t Type = 0>
[[noreturn]] void throw_error(std::size_t type, const std::string& message) {
  if constexpr (Type < other_error) {
    if (type != Type) throw_error<Type + 1>(type, message);
  }
  throw std::tuple_element_t<Type, ErrorTypes>(message);
}

[[noreturn]] void throw_disagreement(std::string_view name, const RankStatus& all) {
  const std::string other = concat(" on rank ", all.differing_rank);
  if (all.first.shape != all.differing.shape) {
    throw ShapeError(concat(name, ": the result has shape ", all.first.shape, " on rank 0, but ",
                            all.differing.shape, other));
  }
  if (all.first.dtype != all.differing.dtype) {
    throw TypeError(concat(name, ": the loop is ", all.first.dtype, " on rank 0, but ",
                           all.differing.dtype, other));
  }
  throw ValueError(concat(name, ": the function or its options differ on rank 0 and", other));
}

}  // namespace

std::int64_t handshake(const Communicator& comm, const RankPartials& own) {
  const std::string_view name = comm.caller();
  const CallSignature signature{own.shape,        own.dtype,
                                own.partial_size, std::hash<std::string_view>{}(name),
                                own.has_initial,  own.is_binned};
  const RankStatus all = exchange_status(comm, {.first = signature, .elements = own.elements});
  if (all.failed_rank != no_rank) {
    const std::string cause = comm.broadcast({}, all.failed_rank);
    throw_error(all.error_type, concat(name, ": rank ", all.failed_rank, " failed: ", cause));
  }
  if (all.differing_rank != no_rank) throw_disagreement(name, all);
  return all.elements;
}

void report_failure(const Communicator& comm, const std::exception_ptr& error) {
  RankStatus own{.failed_rank = comm.rank()};
  std::string cause;
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    own.error_type = type_of_error(known);
    cause = known.what();
  } catch (...) {
    cause = "an exception of unknown type";
  }
  comm.broadcast(cause, exchange_status(comm, own).failed_rank);
}

}  // namespace kufunc::detail
