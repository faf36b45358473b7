#include <fmt/core.h>

#include <array>
#include <cstring>
#include <random>

#include "base/error.h"
#include "base/files_shared.h"

namespace gpumake {
namespace {

bool read_stream(FILE* file, const std::function<void(std::string_view)>& take) {
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): clearing it would cost more than a small read.
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file)) take({buffer.data(), count});
  return std::ferror(file) == 0;
}

}  // namespace

void fail_on_file(std::string_view verb, const Path& path, int number) {
#ifdef EDQUOT
  const bool full = number == ENOSPC || number == EDQUOT;
#else
  const bool full = number == ENOSPC;
#endif
  throw Error(fmt::format("cannot {} {}: {}", verb, path, std::strerror(number)),
              full ? "The disk is full. Free some space and try again." : "");
}

// Process ids repeat across the containers and hosts that may share a cache.
Path temporary_beside(const Path& path) {
  static thread_local std::mt19937_64 random{std::random_device()()};
  return in_folder(folder_of(path), fmt::format(".{:016x}.tmp", random()));
}

bool read_in_pieces(const Path& path, const std::function<void(std::string_view)>& take) {
  const OpenFile file = open_file(path, Access::kRead);
  return file && read_stream(file.get(), take);
}

bool read_standard_input(const std::function<void(std::string_view)>& take) { return read_stream(stdin, take); }

bool read_in_lines(const Path& path, const std::function<void(std::string_view)>& take) {
  std::string line;
  const bool read = read_in_pieces(path, [&](std::string_view piece) {
    for (size_t end = 0; (end = piece.find('\n')) != std::string_view::npos; piece.remove_prefix(end + 1)) {
      take(line.append(piece.substr(0, end)));
      line.clear();
    }
    line += piece;
  });
  if (!line.empty()) take(line);
  return read;
}

std::optional<std::string> try_read_file(const Path& path) {
  std::string bytes;
  if (!read_in_pieces(path, [&](std::string_view piece) { bytes += piece; })) return std::nullopt;
  return bytes;
}

std::string read_file(const Path& path) {
  std::optional<std::string> bytes = try_read_file(path);
  if (!bytes) fail_on_file("read", path);
  return std::move(*bytes);
}

void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void write_in_place(const Path& path, uint64_t offset, std::string_view bytes) {
  const OpenFile file = open_file(path, Access::kUpdate);
  if (!file || std::fseek(file.get(), static_cast<long>(offset), SEEK_SET) != 0 ||
      std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0)
    fail_on_file("write", path);
}

}  // namespace gpumake
