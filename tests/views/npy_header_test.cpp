#include <kufunc/core/errors.hpp>
#include <kufunc/views/detail/npy_header.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <random>

#include "npy_bytes.hpp"

namespace ku = kufunc;
using ku::detail::NpyHeader;
using ku::detail::parse_npy_header;
using ku::test::npy_bytes;
using ku::test::npy_dictionary;

namespace {

void check_refused(const std::string& bytes, const std::string& cause) {
  CHECK_THROWS_MATCHES(parse_npy_header(bytes), ku::IoError,
                       MessageMatches(Catch::Matchers::ContainsSubstring(cause)));
}

}  // namespace

TEST_CASE("headers of every version and writer mean the same") {
  const std::string usual = npy_dictionary("<f4", "(3, 4)", "True");
  for (const std::string& bytes : {
           npy_bytes(usual),
           npy_bytes(usual, 2),
           npy_bytes(usual, 3),
           npy_bytes(usual, 2, 1U << 17U),
           npy_bytes("{u'descr': u'<f4', 'fortran_order': True, 'shape': (3L, 4L), }", 1, 16),
           npy_bytes(R"({"shape":(3,4,),"fortran_order":True,"descr":"=f4"})", 1, 1),
           npy_bytes(" {\t'descr' : '|f4' ,\r\n 'shape' : ( 3 , 4 ) , 'fortran_order' : True }"),
           npy_bytes(npy_dictionary("f", "(3, 4)", "True")),
       }) {
    CAPTURE(bytes.substr(12, 80));
    const NpyHeader header = parse_npy_header(bytes + "data");
    CHECK(ku::detail::npy_header_size(bytes.substr(0, 12)) == bytes.size());
    CHECK(header.kind == 'f');
    CHECK(header.element_size == 4);
    CHECK_FALSE(header.swapped);
    CHECK(header.order == ku::Order::column_major);
    CHECK(header.shape == ku::Shape{3, 4});
  }
}

TEST_CASE("an unsupported type or shape is named") {
  check_refused(npy_bytes(npy_dictionary("|O", "()")), "Python objects (\"|O\")");
  check_refused(npy_bytes(npy_dictionary("<U5", "()")), "strings");
  check_refused(npy_bytes(npy_dictionary("<M8[ns]", "()")), "dates");
  check_refused(npy_bytes(npy_dictionary("<f16", "()")), "long doubles");
  check_refused(npy_bytes(npy_dictionary("<i3", "()")), "an unknown type");
  check_refused(npy_bytes(npy_dictionary("", "()")), "an unknown type");
  check_refused(npy_bytes(npy_dictionary("\x1b[2J", "()")), "\"?[2J\"");
  check_refused(npy_bytes("{'descr': [('x', '<f4')], 'shape': ()}"), "records");
  check_refused(npy_bytes(npy_dictionary("<f4", "(1,1,1,1,1,1,1,1,1)")), "more than 8 axes");
  check_refused(npy_bytes(npy_dictionary("<f4", "(4294967296, 4294967296)")), "more than 2^48");
  check_refused(npy_bytes(npy_dictionary("<f4", "(99999999999999999999,)")), "an extent");
  check_refused(npy_bytes(npy_dictionary("<f4", "(-1,)")), "an extent");
}

TEST_CASE("a malformed header is refused with its cause") {
  const std::string usual = npy_dictionary("<f4", "(3,)");
  check_refused("", "it is empty");
  check_refused("1,2,3\n", "not a .npy file");
  check_refused("PK\3\4 and more", ".npz");
  check_refused(npy_bytes(usual, 4), "version 4.0");
  check_refused(npy_bytes(usual, 2).replace(8, 4, 4, '\xFF'), "claims 4294967295 bytes");
  check_refused(npy_bytes("{'descr': '<f4', 'shape': ()}"), "lacks the key \"fortran_order\"");
  check_refused(npy_bytes("{'shape': (), 'shape': ()}"), "repeats the key \"shape\"");
  check_refused(npy_bytes("{'units': 'm'}"), "unknown key \"units\"");
  check_refused(npy_bytes("{'descr"), "a closed string");
  check_refused(npy_bytes(npy_dictionary("<f4", "(3 4)")), "expected \")\" at \"4)");
  check_refused(npy_bytes(npy_dictionary("<f4", "()", "0")), "True or False");
  check_refused(npy_bytes(usual + "x"), "only padding");
  const std::string whole = npy_bytes(usual);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    check_refused(whole.substr(0, size), "truncated");
  }
}

TEST_CASE("a damaged header is refused, or else survives being written again") {
  std::mt19937 random(1);
  const std::string whole = npy_bytes(npy_dictionary(">c16", "(30, 4, 100)"), 1, 1);
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string bytes = whole;
    for (int i = 0; i <= trial % 3; ++i) {
      bytes[random() % bytes.size()] = whole[random() % whole.size()];
    }
    NpyHeader header;
    try {
      header = parse_npy_header(bytes);
    } catch (const ku::IoError&) {
      continue;
    }
    ++accepted;
    const NpyHeader again = parse_npy_header(format_npy_header(header));
    REQUIRE(again.shape == header.shape);
    REQUIRE(again.swapped == header.swapped);
  }
  CHECK(accepted > 100);
}

TEST_CASE("headers are padded as NumPy pads them") {
  CHECK(format_npy_header(NpyHeader{}) == npy_bytes(npy_dictionary("<f8", "()")));
  CHECK(format_npy_header(NpyHeader{'b', 1, false, ku::Order::row_major, {5}}) ==
        npy_bytes(npy_dictionary("|b1", "(5,)")));

  // With the room left for the first axis to grow, the second of these ends exactly on a boundary.
  NpyHeader header{
      'f', 8, false, ku::Order::row_major, {0, 1'000'000'000, 1'000'000'000, 10'000'000'000'000}};
  CHECK(format_npy_header(header).size() == 128);
  header.shape[3] *= 10;
  CHECK(format_npy_header(header).size() == 192);
}
