#include "toolchain/torch.h"

#include <fmt/core.h>

#include "base/pattern.h"

namespace gpumake {
namespace {

// The values that torch/utils/cpp_extension.py passes on. Releases that have one ABI for pybind11 lack its three.
// 2.11 has a fixed C++ ABI too, so its version.py says all, and the seconds of an import are saved.
constexpr std::string_view kTorchScript = R"(
import sys; sys.path = [folder for folder in sys.path if folder]
import re, runpy
facts = runpy.run_path(sys.argv[1])
print("version", facts["__version__"])
print("cuda", facts["cuda"])
if [int(number) for number in re.findall("[0-9]+", facts["__version__"])[:2]] >= [2, 11]:
    print("define _GLIBCXX_USE_CXX11_ABI=1")
    sys.exit()
import torch
print("define _GLIBCXX_USE_CXX11_ABI=%d" % torch.compiled_with_cxx11_abi())
for name in ("PYBIND11_COMPILER_TYPE", "PYBIND11_STDLIB", "PYBIND11_BUILD_ABI"):
    value = getattr(torch._C, "_" + name, None)
    if value is not None: print('define %s="%s"' % (name, value))
)";

int standard_of_torch(FileView& files, const Path& folder) {
  static const Pattern kStandard(R"(\bCXX_STANDARD (\d+))");
  const Path config = in_folder(folder, "share/cmake/Torch/TorchConfig.cmake");
  const std::optional<Strings> found = files.is_file(config) ? kStandard.find(files.read(config)) : std::nullopt;
  return found ? to_int((*found)[0]).value_or(0) : 0;
}

}  // namespace

tl::expected<Torch, std::string> probe_torch(Prober& prober, const Python& python, const Path& folder) {
  const Path version_file = in_folder(folder, "version.py");
  const ProcessResult answer =
      prober.ask({.command = {{python.path, "-B", "-c", std::string(kTorchScript), version_file}},
                  .also_keyed_on = {folder},
                  .rests_on = [&](const std::string&) {
                    return Paths{version_file, in_folder(folder, "lib")};
                  }});
  if (!answer.ok())
    return tl::unexpected(fmt::format("`import torch` fails in {}: {}", python.path, failure_of(answer)));
  Torch torch{.standard = standard_of_torch(prober.files(), folder)};
  for (const std::string_view line : lines_of(answer.output)) {
    const std::string_view key = line.substr(0, line.find(' '));
    const std::string value(trim(line.substr(key.size())));
    if (key == "version") torch.version = value;
    if (key == "cuda") torch.cuda = Version::parse(value);
    if (key == "define") torch.abi_defines.push_back(value);
  }
  return torch;
}

}  // namespace gpumake
