#include "engine/artifacts.h"

namespace gpumake {

Digest Artifacts::digest(const Path& path) {
  const auto found = intermediates_.find(path);
  return found == intermediates_.end() ? files_.content(path) : found->second.file.content;
}

void Artifacts::put_on_disk(const Path& path) {
  const auto found = intermediates_.find(path);
  if (found == intermediates_.end() || found->second.on_disk) return;
  Intermediate& intermediate = found->second;
  if (intermediate.text) {
    write_file(path, *intermediate.text);
  } else {
    cache_.restore_blob(intermediate.file, path);
  }
  intermediate.on_disk = true;
}

std::string Artifacts::read(const Path& path) {
  put_on_disk(path);
  return read_file(path);
}

void Artifacts::provide_text(const Path& path, std::string text) {
  const Digest content = digest_of(text);
  intermediates_[path] = {{content}, false, std::move(text)};
}

void Artifacts::copy(const Path& from, const Path& to) {
  const Digest content = digest(from);
  if (cache_.has_blob(content)) return take_from_cache({to}, {content});
  provide_text(to, read(from));
}

bool Artifacts::is_available(const Output& output, const StoredFile& file) {
  return cache_.has_blob(file.content) || (output.kept && files_.content(output.path) == file.content);
}

void Artifacts::take_from_cache(const Output& output, const StoredFile& file) {
  if (!output.kept) {
    Intermediate& intermediate = intermediates_[output.path];
    if (intermediate.file.content != file.content) intermediate = {file};
  } else if (files_.content(output.path) != file.content || files_.is_program(output.path) != file.executable) {
    cache_.restore_blob(file, output.path);
    files_.wrote(output.path, file.content);
  }
}

std::optional<StoredFile> Artifacts::take_from_disk(const Output& output) {
  const StoredFile file{digest_of_file(output.path), status_of(output.path).executable};
  if (file.content.empty()) return std::nullopt;
  cache_.add_blob(file.content, output.path);
  if (output.kept) {
    files_.wrote(output.path, file.content);
  } else {
    intermediates_[output.path] = {file, true};
  }
  return file;
}

void Artifacts::remove(const Output& output) {
  if (status_of(output.path).kind == FileKind::kFile) remove_path(output.path);
  intermediates_.erase(output.path);
  files_.forget(output.path);
}

void Artifacts::make_way_for(const std::vector<Output>& outputs) {
  for (const Output& output : outputs) {
    remove(output);
    make_folders(folder_of(output.path));
  }
}

void Artifacts::discard(const Path& folder) {
  // '0' is the character after '/'.
  intermediates_.erase(intermediates_.lower_bound(folder + "/"), intermediates_.lower_bound(folder + "0"));
  remove_path(folder);
}

}  // namespace gpumake
