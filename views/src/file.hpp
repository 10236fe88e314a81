#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

// Files of bytes. Faults are IoErrors that give the cause; the caller adds the file's name.
namespace kufunc::detail {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using FilePointer = std::unique_ptr<std::FILE, CloseStream>;

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  /// The size of a regular file; a pipe has none.
  std::optional<std::uint64_t> size() const { return size_; }

  /// Returns the number of bytes read, which is less than `count` only at the end of the file.
  std::size_t read(void* bytes, std::size_t count);

 private:
  FilePointer stream_;
  std::optional<std::uint64_t> size_;
};

/// A file that replaces `path` on `commit`, and otherwise leaves no trace. What cannot be
/// replaced, such as a pipe or a device, is written directly.
class OutputFile {
 public:
  /// Calls `announce`, unless it is null, before it creates a temporary file.
  OutputFile(const std::filesystem::path& path, void (*announce)(const std::filesystem::path&));
  /// Writes directly, at the position of an open descriptor.
  explicit OutputFile(int descriptor);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(const void* bytes, std::size_t count);
  void close();

  /// Follows `close`.
  void commit();

 private:
  FilePointer stream_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< empty when writing directly, and after `commit`
};

}  // namespace kufunc::detail
