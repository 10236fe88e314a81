#include "file.hpp"

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <system_error>
#include <tuple>
#include <unistd.h>

namespace kufunc::detail {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_system_error(std::string_view context = "") {
  const int code = errno;
  throw IoError(concat(context, std::generic_category().message(code)));
}

FilePointer open_stream(const fs::path& path, const char* mode) {
  FilePointer stream(std::fopen(path.c_str(), mode));
  if (!stream) throw_system_error();
  return stream;
}

/// The name, which need not exist, at the end of a chain of symbolic links. Nothing if the chain
/// passes through a descriptor, as from /dev/stdout: its holder would not see a replacement.
std::optional<fs::path> replaceable_name(fs::path path) {
  for (std::error_code fault;;) {
    const fs::path folder = fs::canonical(fs::absolute(path, fault).parent_path(), fault);
    if (folder.native().starts_with("/proc/") || folder == "/dev/fd") return std::nullopt;
    const fs::path next = fs::read_symlink(path, fault);
    if (fault) return path;
    path = folder / next;
  }
}

}  // namespace

InputFile::InputFile(const fs::path& path) : stream_(open_stream(path, "rb")) {
  struct stat status{};
  if (::fstat(::fileno(stream_.get()), &status) != 0) throw_system_error();
  if (S_ISDIR(status.st_mode)) throw IoError("it is a directory");
  if (S_ISREG(status.st_mode)) size_ = static_cast<std::uint64_t>(status.st_size);
}

std::size_t InputFile::read(void* bytes, std::size_t count) {
  if (count == 0) return 0;
  const std::size_t done = std::fread(bytes, 1, count, stream_.get());
  if (std::ferror(stream_.get()) != 0) throw_system_error();
  return done;
}

OutputFile::OutputFile(int descriptor) {
  const int own = ::dup(descriptor);
  if (own < 0) throw_system_error();
  stream_.reset(::fdopen(own, "wb"));
  if (stream_) return;
  ::close(own);
  throw IoError("it is not open for writing");
}

OutputFile::OutputFile(const fs::path& path, void (*announce)(const fs::path&)) {
  if (path.empty()) throw IoError("the file name is empty");
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) throw_system_error();  // which covers a loop of links
  if (exists && S_ISDIR(old.st_mode)) throw IoError("it is a directory");

  const auto target = replaceable_name(path);
  if (!target || (exists && !S_ISREG(old.st_mode))) {
    stream_ = open_stream(path, "wb");
    return;
  }
  // A rename asks only the folder's permission.
  if (exists && ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) throw_system_error();

  std::random_device random;
  target_ = *target;
  temporary_ = target_.parent_path() / concat(".kufunc-", random(), "-", random(), ".tmp");
  if (announce != nullptr) announce(temporary_);
  stream_.reset(std::fopen(temporary_.c_str(), "wbx"));
  if (!stream_) throw_system_error("cannot create a file in its folder: ");
  if (exists) {
    // The old file's attributes are kept as far as this user and this file system allow.
    const int descriptor = ::fileno(stream_.get());
    std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
    std::ignore = ::fchown(descriptor, old.st_uid, static_cast<gid_t>(-1));
    std::ignore = ::fchmod(descriptor, old.st_mode & 0777U);
  }
}

OutputFile::~OutputFile() {
  stream_.reset();
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(const void* bytes, std::size_t count) {
  if (count > 0 && std::fwrite(bytes, 1, count, stream_.get()) != count) throw_system_error();
}

void OutputFile::close() {
  if (std::fclose(stream_.release()) != 0) throw_system_error();
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw_system_error();
  temporary_.clear();
}

}  // namespace kufunc::detail
