#include <kufunc/npy.hpp>
#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npy_bytes.hpp"
#include "support.hpp"

namespace ku = kufunc;
namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using ku::test::elements;
using ku::test::matrix;

namespace {

std::string npy_file(const std::string& descr, const std::string& shape,
                     std::initializer_list<int> data, const std::string& fortran = "False") {
  std::string bytes = ku::test::npy_bytes(ku::test::npy_dictionary(descr, shape, fortran));
  for (const int byte : data) bytes += static_cast<char>(byte);
  return bytes;
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// A fresh folder for each test.
struct Folder {
  Folder() {
    std::string name = fs::temp_directory_path() / "kufunc-XXXXXX";
    // Not REQUIRE, which here makes nvcc's front end loop for ever.
    if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    folder = name;
    file = folder / "a.npy";
  }
  ~Folder() { fs::remove_all(folder); }

  ku::AnyView<Kokkos::HostSpace> load(const std::string& bytes) const {
    std::ofstream(file, std::ios::binary) << bytes;
    return ku::load_npy(file);
  }

  template <class View>
  std::string saved(const View& view) const {
    ku::save_npy(file, view);
    return contents(file);
  }

  auto entry_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder;
  fs::path file;
};

auto names(const fs::path& path, const std::string& cause) {
  return Catch::Matchers::MessageMatches(ContainsSubstring(path.string() + "\": " + cause));
}

/// Makes writes fail beyond a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &old_);
    const rlimit limit{bytes, old_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &old_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit old_{};
};

void save_to_full_disk(const fs::path& path, std::int64_t rows) {
  const FileSizeLimit limit(130);
  ku::save_npy(path, ku::broadcast_to(matrix(), rows, 2, 3));
}

fs::path descriptor_path(int descriptor) {
  return fs::path("/dev/fd") / std::to_string(descriptor);
}

ku::AnyView<Kokkos::HostSpace> load_from_pipe(const std::string& bytes) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  REQUIRE(::write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes));
  ::close(ends[1]);
  const std::shared_ptr<int> reader(ends.data(), [](const int* end) { ::close(*end); });
  return ku::load_npy(descriptor_path(*reader));
}

std::string drain(int descriptor) {
  std::string bytes(4096, '\0');
  const auto count = ::read(descriptor, bytes.data(), bytes.size());
  ::close(descriptor);
  return bytes.substr(0, count < 0 ? 0 : static_cast<std::size_t>(count));
}

std::vector<std::string> fences;
void record_fence(const char* name, std::uint32_t /*device*/, std::uint64_t* /*handle*/) {
  fences.emplace_back(name);
}

}  // namespace

TEST_CASE_METHOD(Folder, "a loaded array keeps the file's order and name") {
  const auto array = load(npy_file("|i1", "(2, 3)", {1, 2, 3, 4, 5, 6}, "True"));
  CHECK(array.strides() == ku::Strides{1, 2});
  CHECK(elements(array.as<std::int8_t, 2>()) == std::vector<std::int8_t>{1, 3, 5, 2, 4, 6});
  CHECK(array.label() == "kufunc::load_npy::a.npy");
  CHECK(load(npy_file("<f8", "(3, 0)", {})).shape() == ku::Shape{3, 0});
}

TEST_CASE_METHOD(Folder, "loading gives this machine's bytes") {
  CHECK(load(npy_file("<u2", "()", {1, 2})).as<std::uint16_t, 0>()() == 0x0201);
  CHECK(load(npy_file(">u2", "(2,)", {0, 0, 1, 2})).as<std::uint16_t, 1>()(1) == 0x0102);
  CHECK(load(npy_file(">f8", "()", {0xC0, 4, 0, 0, 0, 0, 0, 0})).as<double, 0>()() == -2.5);
  const auto complex = load(npy_file(">c8", "()", {0x3F, 0x80, 0, 0, 0x40, 0, 0, 0}));
  CHECK(complex.as<Kokkos::complex<float>, 0>()() == Kokkos::complex<float>(1, 2));
  CHECK(saved(load(npy_file("|b1", "(3,)", {0, 2, 255}))) == npy_file("|b1", "(3,)", {0, 1, 1}));
}

TEST_CASE_METHOD(Folder, "every dtype has NumPy's code, read and written") {
  const std::array codes{"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4",
                         "<i8", "<u8", "<f2", "<f4", "<f8", "<c8", "<c16"};
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const ku::DType dtype = ku::all_dtypes[i];
    std::string bytes = npy_file(codes[i], "(2,)", {});
    bytes.append(static_cast<std::size_t>(size_of(dtype)), '\1');
    bytes.append(static_cast<std::size_t>(size_of(dtype)), '\0');
    const auto array = load(bytes);
    CHECK(array.dtype() == dtype);
    CHECK(saved(array) == bytes);
    std::reverse(bytes.begin() + 128, bytes.end());
    CHECK(saved(ku::flip(array, 0)) == bytes);
  }
}

TEST_CASE_METHOD(Folder, "what cannot be loaded is an IoError with the file and the cause") {
  CHECK_THROWS_MATCHES(ku::load_npy(file), ku::IoError, names(file, "No such file"));
  CHECK_THROWS_MATCHES(ku::load_npy(folder), ku::IoError, names(folder, "it is a directory"));
  CHECK_THROWS_MATCHES(load(""), ku::IoError, names(file, "it is empty"));
  CHECK_THROWS_MATCHES(load(npy_file("<f8", "()", {}).substr(0, 50)), ku::IoError,
                       names(file, "it is truncated within its header"));
  CHECK_THROWS_MATCHES(
      load(npy_file("<i2", "(2,)", {1, 2, 3})), ku::IoError,
      names(file, "it is truncated: shape (2) of int16 needs 4 bytes of data, and it has 3"));
  CHECK_THROWS_MATCHES(load(npy_file("<f8", "(100000000000000,)", {})), ku::IoError,
                       names(file, "it is truncated"));
}

TEST_CASE("a pipe can be loaded, and its header is not trusted") {
  CHECK(load_from_pipe(npy_file("|u1", "(2,)", {7, 9})).as<std::uint8_t, 1>()(1) == 9);
  CHECK_THROWS_WITH(load_from_pipe(npy_file("<f8", "(100000000000000,)", {1})),
                    ContainsSubstring("and it has 1"));
}

TEST_CASE_METHOD(Folder, "only a dense column-major array is saved in Fortran order") {
  const auto v = load(npy_file("|u1", "(2, 3)", {1, 2, 3, 4, 5, 6})).as<const std::uint8_t, 2>();
  CHECK(saved(ku::transpose(v)) == npy_file("|u1", "(3, 2)", {1, 2, 3, 4, 5, 6}, "True"));
  CHECK(saved(ku::transpose(ku::slice(v, 0, 0, 1))) == npy_file("|u1", "(3, 1)", {1, 2, 3}));
  CHECK(saved(ku::flip(ku::transpose(v), 1)) == npy_file("|u1", "(3, 2)", {4, 1, 5, 2, 6, 3}));
  CHECK(saved(ku::broadcast_to(ku::select(v, 1, 2), 2, 1, 2)) ==
        npy_file("|u1", "(2, 1, 2)", {3, 6, 3, 6}));
  CHECK(saved(ku::slice(ku::transpose(v), 0, 0, 0)) == npy_file("|u1", "(0, 2)", {}));
  CHECK(saved(ku::select(ku::select(v, 0, 1), 0, 1)) == npy_file("|u1", "()", {5}));
}

TEST_CASE_METHOD(Folder, "a strided array larger than the write buffer is saved whole") {
  const Kokkos::View<int***, Kokkos::SharedHostPinnedSpace> v("v", 7, 11, 9001);
  std::iota(v.data(), v.data() + v.size(), 0);
  const auto strided = ku::flip(ku::moveaxis(v, 0, 1), 2);
  ku::save_npy(file, strided);
  CHECK(std::ranges::equal(elements(ku::load_npy(file).as<int, 3>()), elements(strided)));
}

TEST_CASE_METHOD(Folder, "saving waits for pending work under its own label") {
  const auto view = matrix();
  fences.clear();
  Kokkos::Tools::Experimental::set_begin_fence_callback(record_fence);
  ku::save_npy(file, view);
  Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  CHECK(std::ranges::count(fences, "kufunc::save_npy") > 0);
}

TEST_CASE_METHOD(Folder, "a failed save leaves the old file and nothing else") {
  CHECK_THROWS_AS(save_to_full_disk(file, 1), ku::IoError);
  CHECK(entry_count() == 0);
  const std::string old = saved(matrix());
  // The first fails as the file is closed, the second while it is written.
  for (const std::int64_t rows : {1, 100000}) {
    CHECK_THROWS_MATCHES(save_to_full_disk(file, rows), ku::IoError, names(file, "File too large"));
    CHECK(contents(file) == old);
    CHECK(entry_count() == 1);
  }
  CHECK_THROWS_MATCHES(ku::save_npy(folder, matrix()), ku::IoError,
                       names(folder, "it is a directory"));
  const fs::path lost = folder / "absent" / "a.npy";
  CHECK_THROWS_MATCHES(ku::save_npy(lost, matrix()), ku::IoError, names(lost, "cannot create"));
}

TEST_CASE_METHOD(Folder, "saving follows links and keeps permissions") {
  const fs::path link = folder / "link";
  fs::create_symlink("a.npy", link);
  ku::save_npy(link, matrix());
  fs::permissions(file, fs::perms{0640});
  ku::save_npy(link, ku::transpose(matrix()));
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(file).permissions() == fs::perms{0640});
  CHECK(ku::load_npy(file).shape() == ku::Shape{3, 2});
  CHECK(entry_count() == 2);

  fs::create_symlink("loop", folder / "loop");
  CHECK_THROWS_AS(ku::save_npy(folder / "loop", matrix()), ku::IoError);
}

TEST_CASE_METHOD(Folder, "saving respects a read-only file") {
  if (::geteuid() == 0) SKIP("root may write to any file");
  ku::save_npy(file, matrix());
  fs::permissions(file, fs::perms::owner_read);
  CHECK_THROWS_MATCHES(saved(matrix()), ku::IoError, names(file, "Permission denied"));
}

TEST_CASE_METHOD(Folder, "a FIFO or an open descriptor is written, not replaced") {
  const std::string expected = saved(matrix());
  const fs::path fifo = folder / "fifo";
  REQUIRE(::mkfifo(fifo.c_str(), 0600) == 0);
  const int reader = ::open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  ku::save_npy(fifo, matrix());
  CHECK(drain(reader) == expected);

  // As when standard output is redirected to a file.
  const int held = ::open((folder / "out").c_str(), O_RDWR | O_CREAT, 0600);
  ku::save_npy(descriptor_path(held), matrix());
  ::lseek(held, 0, SEEK_SET);
  CHECK(drain(held) == expected);
}
