// The same fixtures, used rightly. If this fails, the other sources prove nothing.
#include "fixtures.hpp"

void valid_calls() {
  add(exec, x, shorts, ku::out(x), ku::where(mask), ku::casting::safe);
  add.resolve(untyped, 1);
  mirror(points);
  ku::copy(x, ku::out(shorts));
  ku::subtract(mask, shorts);
  ku::Registry<>().add(add);
}
