#include <kufunc/backend/owner.hpp>

#include <new>

namespace kufunc::detail {
namespace {

/// A View's allocation record that holds any owner instead of an allocation. It serves every memory
/// space, since a View uses only a record's count and its virtual `get_label`. The base is the
/// host's because a host View casts to that, and sanitizers check the cast.
class AdoptedRecord final : public Kokkos::Impl::SharedAllocationRecord<Kokkos::HostSpace, void> {
  using Base = Kokkos::Impl::SharedAllocationRecord<Kokkos::HostSpace, void>;
  using Header = Kokkos::Impl::SharedAllocationHeader;

 public:
  AdoptedRecord(std::shared_ptr<void> owner, std::string label)
      : Base(
#ifdef KOKKOS_ENABLE_DEBUG
            &s_root_record,
#endif
            &blank_header, sizeof(Header), &release, std::string()),
        owner_(std::move(owner)),
        label_(std::move(label)) {
  }

  std::string get_label() const override { return label_; }

 private:
  /// The base's destructor would fence and free the header, so only the members are destroyed. The
  /// base holds nothing else, since its own label is empty.
  static void release(Kokkos::Impl::SharedAllocationRecord<void, void>* base) {
    auto* const record = static_cast<AdoptedRecord*>(base);
    std::destroy_at(&record->owner_);
    std::destroy_at(&record->label_);
    ::operator delete(record);
  }

  /// Kokkos insists on a header, but reads it only for its diagnostics.
  static inline Header blank_header{};

  std::shared_ptr<void> owner_;
  std::string label_;
};

}  // namespace

Kokkos::Impl::SharedAllocationTracker track_owner(std::shared_ptr<void> owner, std::string label) {
  Kokkos::Impl::SharedAllocationTracker tracker;
  tracker.assign_allocated_record_to_uninitialized(
      new AdoptedRecord(std::move(owner), std::move(label)));
  return tracker;
}

}  // namespace kufunc::detail
