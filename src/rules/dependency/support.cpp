#include "rules/dependency/support.h"

#include "diagnosis/first_error.h"
#include "environment/installed.h"

namespace gpumake {
namespace {

using Managers = std::vector<PackageManager>;

Managers managers_for(Case& c) {
  using enum PackageManager;
  Managers managers;
  const bool is_here = c.options.ran_here;
  if (log_mentions(c, R"((?i)conda|miniforge|mamba|\.pixi)") ||
      (is_here && !environment_variable("CONDA_PREFIX").empty()))
    managers.push_back(kConda);
  if (const std::optional<PackageManager> own = is_here ? local_package_manager() : std::nullopt) {
    managers.push_back(*own);
  } else if (c.log.facts.is_windows || c.log.facts.is_macos) {
    managers.push_back(kVcpkg);
  } else if (log_mentions(c, R"(redhat-linux|/opt/rh/|\.(?:el|fc)\d+\b|Fedora|CentOS|Rocky)")) {
    managers.push_back(kDnf);
  } else {
    managers.push_back(kApt);
    if (!log_mentions(c, R"([Uu]buntu|[Dd]ebian|/(?:lib|include)/\w+-linux-gnu/)")) managers.push_back(kDnf);
  }
  if (c.log.facts.is_windows || log_mentions(c, R"((?:site|dist)-packages|pip install|setup\.py)"))
    managers.push_back(kPip);
  return managers;
}

std::string install_command(PackageManager manager, const Packages& packages) {
  const auto command = [](std::string_view start, std::string_view names) {
    return names.empty() ? "" : fmt::format("`{} {}`", start, names);
  };
  switch (manager) {
    case PackageManager::kApt:
      return command("sudo apt install", packages.apt);
    case PackageManager::kDnf:
      return command("sudo dnf install", packages.dnf);
    case PackageManager::kConda:
      return command("conda install -c conda-forge", packages.conda);
    case PackageManager::kVcpkg:
      return command("vcpkg install", packages.vcpkg);
    case PackageManager::kPip:
      return command("pip install", packages.pip);
  }
  return "";
}

std::string with_cuda_release(Case& c, const std::string& text) {
  if (!contains(text, "@")) return text;
  const std::optional<Version> cuda = c.cuda();
  const std::string major = cuda ? std::to_string(cuda->major) : "X";
  const std::string release = cuda ? fmt::format("{}-{}", cuda->major, cuda->minor) : "X-Y";
  return replace_all(replace_all(text, "@V", release), "@M", major) + (cuda ? "" : ", for CUDA X.Y");
}

}  // namespace

std::string install_advice(Case& c, const Packages& packages, std::string_view elsewhere) {
  Strings commands;
  const auto offer = [&](const Managers& managers) {
    for (const PackageManager manager : managers) {
      if (std::string command = install_command(manager, packages); !command.empty()) commands.push_back(command);
    }
  };
  offer(managers_for(c));
  // These two work on any system.
  if (commands.empty()) offer({PackageManager::kConda, PackageManager::kPip});
  const std::string install = with_cuda_release(c, join(commands, " or "));
  return sentences({commands.empty() ? "" : fmt::format("Install it with {}.", install), std::string(elsewhere)});
}

std::string sentences(const Strings& parts) {
  Strings kept = parts;
  std::erase(kept, "");
  return join(kept, " ");
}

bool is_at_hand(Case& c, const Message& message) {
  return c.options.ran_here || (!message.location.file.empty() && c.files().find(message.location.file).has_value());
}

bool log_mentions(Case& c, std::string_view pattern) {
  const auto has_it = [&](const Word& word) { return matches(word.text(), pattern); };
  return std::ranges::any_of(c.log.messages, [&](const Message& message) { return matches(message.text, pattern); }) ||
         std::ranges::any_of(c.log.steps, [&](const Step& step) { return std::ranges::any_of(step.words, has_it); });
}

Messages errors_with(Case& c, std::initializer_list<std::string_view> any_of) {
  return c.where([&](const Message& message) { return message.is_error() && message.says_any(any_of); });
}

const Message* first_real_error(const Log& log) {
  const auto found = std::ranges::find_if(
      log.messages, [](const Message& message) { return message.is_error() && !only_announces_failure(message); });
  return found == log.messages.end() ? nullptr : &*found;
}

const Message* first_error_if_unclaimed(const Case& c) {
  const Message* first = first_real_error(c.log);
  return first == nullptr || c.is_claimed(*first) ? nullptr : first;
}

bool is_from_probe(const Message& message) {
  return contains_any(message.text + message.product + message.object,
                      {"cmTC_", "CheckSymbolExists", "CheckFunctionExists", "-lpthreads"});
}

std::string cmake_error_words(const Message& message) {
  if (!message.says("CMake Error")) return "";
  const std::string words =
      captured(message.text, R"(CMake Error(?: \(dev\))?(?: (?:at|in) .*?(?:\)|\.txt|\d))?: (.*))");
  return std::string(trim(words.substr(0, words.find("Call Stack"))));
}

bool is_in_vendor_folder(const Path& path) {
  return matches(path, R"((?i)(?:^|/)(?:(?:third|3rd)[-_]?party|vendor|extern(?:als?)?|ext|deps|dependencies|)"
                       R"(submodules|subprojects)/)");
}

bool is_often_bundled(const Provider* provider) {
  return provider != nullptr && is_one_of(provider->name, {"CUTLASS", "cuDNN's front end", "GLM", "stb", "pybind11",
                                                           "GoogleTest", "fmt", "spdlog", "nlohmann's JSON", "ONNX",
                                                           "Dear ImGui", "glad", "cxxopts", "Catch2", "cereal"});
}

const Provider* provider_mentioned_in(std::string_view text) {
  for (const std::string& word : split(text, " \t,;:.!()[]'\"`_/")) {
    // Short names are words of other things too.
    if (word.size() < 3 ||
        is_one_of(lower_case(word), {"cub", "hip", "clang", "python", "zip", "unwind", "opus", "raft", "glad"}))
      continue;
    if (const Provider* provider = provider_of_package(word)) return provider;
    if (const Provider* provider = word.starts_with("lib") ? provider_of_library(word) : nullptr) return provider;
  }
  return nullptr;
}

}  // namespace gpumake
