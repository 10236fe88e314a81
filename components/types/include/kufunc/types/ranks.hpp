#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace kufunc {
namespace detail {
class RankExchange;
}

/// The processes across which a reduction is finished. `ku::mpi::over` makes one.
class Ranks {
  using Begin = std::function<std::unique_ptr<detail::RankExchange>(std::string_view name)>;
  friend detail::RankExchange;

  explicit Ranks(Begin begin) : begin_(std::move(begin)) {}

  Begin begin_;
};

}  // namespace kufunc
