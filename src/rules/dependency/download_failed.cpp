#include "rules/dependency/support.h"

namespace gpumake::rules::deps_download_failed {

// In the words of CMake, git, curl, wget, Bazel and vcpkg.
bool is_failed_download(const Message& message) {
  if (message.level == Message::Level::kWarning || message.text.starts_with("-- ")) return false;
  return message.says_any({"Failed to clone repository",
                           "Each download failed",
                           "error: downloading '",
                           "DOWNLOAD HASH mismatch",
                           "DOWNLOAD cannot compute hash",
                           "fatal: unable to access",
                           "Could not resolve host",
                           "unable to resolve host address",
                           "Error downloading",
                           "Failed to download",
                           "fatal: unable to connect",
                           "ERROR 404",
                           "ERROR 403",
                           "Could not read from remote repository",
                           "fatal: clone of",
                           "unauthenticated git protocol",
                           "Failed to checkout tag",
                           "Permission denied (publickey",
                           "reference is not a tree",
                           "not our ref",
                           "but it did not contain",
                           "Unable to find current revision in submodule",
                           "Repository not found"}) ||
         (message.text.starts_with("fatal: repository") && message.says("not found"));
}

std::string likely_reason(Case& c) {
  if (log_mentions(c, "Permission denied \\(publickey|Host key verification"))
    return "The address is an SSH one, which needs a key: write it with https:// instead.";
  if (log_mentions(c, "git://")) return "GitHub no longer serves git:// addresses: write it with https:// instead.";
  if (log_mentions(c, "(?i)unsupported protocol|not supported or disabled in libcurl"))
    return "This CMake was built without SSL: use one of cmake.org's, or `pip install cmake`.";
  if (log_mentions(
          c,
          R"(\b40[34]\b|(?i:hash mismatch)|does not match expected|checkout tag|not a tree|not our ref|did not contain|current revision|[Rr]epository.* not found)"))
    return "The file has moved or changed: look for a later release of the project, or correct the address.";
  return "Check the network and any proxy (https_proxy), and try again.";
}

void explain(Case& c) {
  const Messages messages = c.where(is_failed_download);
  if (messages.empty()) return;
  const std::string address = captured(messages.front()->text, R"(((?:https?|git|ftp)://[^\s'"\],]{1,200}))");
  c.report(messages,
           fmt::format("the build could not download {}", address.empty() ? "something that it needs" : address))
      .advise(likely_reason(c) + " Or fetch it by hand, and put it where the build wants it.")
      .unsure(kLikely)
      .claim(errors_with(c, {"step for ", "-populate", "-stamp/"}));
}

const Registered kRule({
    .id = "deps/download-failed",
    .cause = "The build downloads a dependency, and the server cannot be reached or no longer has the file.",
    .repair = "Check the network and the address; or fetch the file by hand.",
    .avoid = "Turning off the check of the certificate or the hash.",
    .explain = explain,
    .supersedes = {"project/own-check", "host/not-writable"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::deps_download_failed
