#include "communicator.hpp"

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

namespace kufunc::detail {

/// Counting items and not bytes keeps counts within an int.
class Communicator::ItemType {
 public:
  ItemType(const Communicator& comm, std::int64_t size) {
    comm.check(MPI_Type_contiguous(static_cast<int>(size), MPI_BYTE, &type_));
    comm.check(MPI_Type_commit(&type_));
  }
  ~ItemType() { MPI_Type_free(&type_); }
  ItemType(const ItemType&) = delete;
  ItemType& operator=(const ItemType&) = delete;

  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

Communicator::Communicator(MPI_Comm comm, std::string_view caller) : comm_(comm), caller_(caller) {
  int is_started = 0;
  int is_ended = 0;
  check(MPI_Initialized(&is_started));
  check(MPI_Finalized(&is_ended));
  if (is_started == 0) throw ValueError(concat(caller, ": MPI_Init has not been called"));
  if (is_ended != 0) throw ValueError(concat(caller, ": MPI_Finalize has been called"));
  if (comm == MPI_COMM_NULL) throw ValueError(concat(caller, ": the communicator is null"));
  int has_two_groups = 0;
  check(MPI_Comm_test_inter(comm, &has_two_groups));
  if (has_two_groups != 0) throw ValueError(concat(caller, ": takes no intercommunicator"));
  check(MPI_Comm_rank(comm, &rank_));
  check(MPI_Comm_size(comm, &size_));
}

void Communicator::all_gather(const std::byte* own, std::byte* all, Items items) const {
  const ItemType type(*this, items.size);
  const auto count = static_cast<int>(items.count);
  check(MPI_Allgather(own, count, type.get(), all, count, type.get(), comm_));
}

void Communicator::all_to_all(const std::byte* sent, std::byte* received, Items items) const {
  const ItemType type(*this, items.size);
  const auto count = static_cast<int>(items.count);
  check(MPI_Alltoall(sent, count, type.get(), received, count, type.get(), comm_));
}

void Communicator::all_reduce(void* item, std::int64_t size, MPI_User_function* combine) const {
  const ItemType type(*this, size);
  MPI_Op in_order = MPI_OP_NULL;
  check(MPI_Op_create(combine, /*commute=*/0, &in_order));
  const int status = MPI_Allreduce(MPI_IN_PLACE, item, 1, type.get(), in_order, comm_);
  MPI_Op_free(&in_order);
  check(status);
}

std::string Communicator::broadcast(std::string text, int root) const {
  auto length = static_cast<int>(text.size());
  check(MPI_Bcast(&length, 1, MPI_INT, root, comm_));
  text.resize(static_cast<std::size_t>(length));
  check(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_));
  return text;
}

void Communicator::check(int status) const {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING]{};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw IoError(concat(caller_, ": MPI reports \"", text, "\""));
}

}  // namespace kufunc::detail
