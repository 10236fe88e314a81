#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/types/detail/signature_parser.hpp>
#include <kufunc/types/signature.hpp>

#include <array>

namespace kufunc {

Signature::Signature(std::string_view text) {
#define KUFUNC_SENTENCE(name, sentence) sentence,
  constexpr auto sentences =
      std::to_array<std::string_view>({"", KUFUNC_SIGNATURE_FAULTS(KUFUNC_SENTENCE)});
#undef KUFUNC_SENTENCE

  const detail::SignatureParser parser(text);
  if (parser.fault() != detail::SignatureFault::none) {
    throw ValueError(detail::concat("the signature \"", text, "\" goes wrong at position ",
                                    parser.position(), ": ",
                                    sentences[static_cast<std::size_t>(parser.fault())]));
  }
  const detail::Cores& cores = parser.cores();
  for (std::size_t i = 0; i < cores.operand_count(); ++i) {
    (i < cores.input_count ? input_ranks_ : output_ranks_).push_back(cores.of[i].rank);
  }
}

}  // namespace kufunc
