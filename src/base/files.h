// The disk. Functions that change it throw Error, with the path and the system's reason.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"

namespace gpumake {

enum class FileKind : uint8_t { kMissing, kFile, kFolder };

// What changes when a file does. Links are followed; devices and pipes count as missing.
struct FileStatus {
  FileKind kind = FileKind::kMissing;
  bool executable = false;
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;  // Unlike the modification time, no program can set this back.

  bool operator==(const FileStatus&) const = default;
};

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::kMissing;
  bool is_link = false;
};

FileStatus status_of(const Path& path);
// For many paths. Those in one folder share the walk to it, which behind a toolkit's links is most of the cost.
std::vector<FileStatus> statuses_of(const std::vector<std::string_view>& paths);
inline bool exists(const Path& path) { return status_of(path).kind != FileKind::kMissing; }
// Sorted by name; empty when the folder cannot be read.
std::vector<FolderEntry> entries_of(const Path& folder);
// With links resolved as far as the path exists.
Path real_path(const Path& path);
Path absolute_path(const Path& path);
Path current_folder();
void enter_folder(const Path& folder);
uint64_t free_space(const Path& folder);
// The clock that stamps files.
int64_t file_clock_ns();

// False when the file cannot be read to its end.
bool read_in_pieces(const Path& path, const std::function<void(std::string_view)>& take);
bool read_standard_input(const std::function<void(std::string_view)>& take);
bool standard_input_is_terminal();
// Lines without their line feed, in constant memory.
bool read_in_lines(const Path& path, const std::function<void(std::string_view)>& take);
std::optional<std::string> try_read_file(const Path& path);
std::string read_file(const Path& path);

void make_folders(const Path& folder);
void make_link(const Path& target, const Path& link);
void rename_path(const Path& from, const Path& to);
// Removes a file or a whole tree, as far as it can.
void remove_path(const Path& path);
// Sets the modification time to now. False when the file is not there.
bool touch(const Path& path);
bool can_write_in(const Path& folder);
// Whether the file's permissions forbid writing, even to one who could override them.
bool is_read_only(const Path& file);

// A file that appears whole on `commit`, or not at all.
class AtomicFile {
 public:
  explicit AtomicFile(Path path, bool executable = false);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();
  // For a user's own file: keeps the permissions of the one that it replaces, and survives a power cut.
  void commit_durably();

 private:
  Path path_;
  Path temporary_;
  int descriptor_;
};

void write_file(const Path& path, std::string_view bytes);
// Into a file that is there, so that a process that has it open sees the change.
void write_in_place(const Path& path, uint64_t offset, std::string_view bytes);

// Held until destroyed or until the process dies, so it is never stale.
class FileLock {
 public:
  // Calls `on_wait` first if another process holds the lock.
  explicit FileLock(
      const Path& path, const std::function<void()>& on_wait = [] {});
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

// A file's bytes, paged in as they are touched.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  size_t size_ = 0;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { remove_path(path_); }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace gpumake
