#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/memory_file.h"
#include "base/preload.h"
#include "base/system.h"
#include "engine/trace.h"

namespace gpumake {

extern const unsigned char kTracerBytes[];  // NOLINT(modernize-avoid-c-arrays): written by cmake/embed.script.
extern const unsigned long kTracerSize;

namespace {

// Only the pages that are written cost memory. A file with all of PyTorch's headers needs a tenth of it.
constexpr uint64_t kTraceBytes = 64 << 20;

// Empty where it cannot be had.
const Path& tracer_library() {
  static const Path kPath = library_in_memory("gpumake-tracer", kTracerBytes, kTracerSize);
  return kPath;
}

CommandTrace parse_notes(std::string_view notes, const Path& program) {
  using tracer::Event;
  CommandTrace trace;
  std::map<Path, int> unanswered_starts = {{program, 1}};
  while (!notes.empty()) {
    tracer::Note note;
    if (notes.size() >= sizeof note) std::memcpy(static_cast<void*>(&note), notes.data(), sizeof note);
    if (note.event == Event::kUnfinished || tracer::room_for(note.length) > notes.size())
      return {.gap = "one of its programs was cut short"};
    std::string text(notes.substr(sizeof note, note.length));
    notes.remove_prefix(tracer::room_for(note.length));
    if (note.event == Event::kUnknowable) return {.gap = std::move(text)};
    if (note.event == Event::kStarting) ++unanswered_starts[text];
    if (note.event == Event::kNotStarted || note.event == Event::kStarted) --unanswered_starts[text];
    trace.entries.push_back({note.event, std::move(text), note.inode, note.changed_ns});
  }
  for (const auto& [path, count] : unanswered_starts) {
    if (count > 0) return {.gap = path + " cannot be watched; it may be statically linked"};
  }
  return trace;
}

}  // namespace

Tracing::Tracing() {
  struct stat folder {};
  const uint64_t size = std::min(kTraceBytes, largest_file_allowed());
  if (tracer_library().empty() || stat(".", &folder) != 0) return;
  const tracer::Header header{0, size - sizeof(tracer::Header), folder.st_dev, folder.st_ino};
  descriptor_ = make_memory_file("gpumake-trace", {reinterpret_cast<const char*>(&header), sizeof header}, size);
}

Tracing::~Tracing() {
  if (descriptor_ >= 0) close(descriptor_);
}

Command Tracing::traced(Command command) {
  program_ = command.argv[0];
  if (descriptor_ < 0) return command;
  preload_last(tracer_library(), command);
  command.environment[tracer::kVariable] = path_of_descriptor(getpid(), descriptor_);
  return command;
}

CommandTrace Tracing::read() const {
  tracer::Header header;
  if (descriptor_ < 0 || pread(descriptor_, &header, sizeof header, 0) != sizeof header)
    return {.gap = "this system cannot show what it reads"};
  std::string notes(std::min(header.used, kTraceBytes), '\0');
  if (header.used > header.room ||
      pread(descriptor_, notes.data(), notes.size(), sizeof header) != static_cast<ssize_t>(notes.size()))
    return {.gap = "it touches too many files"};
  return parse_notes(notes, program_);
}

}  // namespace gpumake
