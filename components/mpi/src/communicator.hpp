#pragma once

#include <kufunc/core/array_ref.hpp>

#include <mpi.h>
#include <string>
#include <string_view>

namespace kufunc::detail {

/// The MPI calls that kufunc makes. All are collective, so none can match an application's message.
/// Each throws IoError, in the name of `caller`, if MPI returns an error.
class Communicator {
 public:
  Communicator(MPI_Comm comm, std::string_view caller);

  std::string_view caller() const { return caller_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Each rank sends `count` items of `size` bytes.
  struct Items {
    std::int64_t count;
    std::int64_t size;
  };
  void all_gather(const std::byte* own, std::byte* all, Items items) const;
  void all_to_all(const std::byte* sent, std::byte* received, Items items) const;

  /// Leaves in `item` the combination of all ranks' items, in their order.
  void all_reduce(void* item, std::int64_t size, MPI_User_function* combine) const;

  /// Returns the text of rank `root`.
  std::string broadcast(std::string text, int root) const;

 private:
  class ItemType;

  void check(int status) const;

  MPI_Comm comm_;
  std::string_view caller_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace kufunc::detail
