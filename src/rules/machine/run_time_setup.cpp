// A program that built, and finds its machine other than it needs. In the words of the loaders, X11, GLFW, Qt, OpenCV,
// Caffe, TensorRT, NCCL and ROS.
#include "rules/support/known_errors.h"

namespace gpumake::rules::run_time_setup {

constexpr std::string_view kOtherCopy =
    "Another copy is found first. Remove it, or put the right one's folder first on LD_LIBRARY_PATH (on Windows, put "
    "the right DLL beside the program).";
constexpr std::array kOfCopies = std::to_array<KnownError>({
    {"procedure entry point", R"(entry point +(\S+) +could not be located)",
     "the DLL that is loaded is an older version, which has no {}", kOtherCopy},
    {"not found (required by", R"(([\w+.-]+\.so[.\d]*): version [`'](?:OPENCL|Qt|lib|LIB|OPENSSL|GOMP|ZLIB|CURL)\w*)",
     "the {} that is loaded is another version than the program was built with", kOtherCopy},
});

constexpr std::string_view kNoDisplay = "the program opens a window, and there is no display";
constexpr std::string_view kGiveDisplay =
    "Run it on a desktop, under `xvfb-run`, or with its option for no window. A container needs DISPLAY and "
    "/tmp/.X11-unix.";
constexpr std::string_view kOldOpenGl = "the display's OpenGL is older or poorer than the program needs";
constexpr std::string_view kNvidiaDraws =
    "`glxinfo -B` shows which driver draws. Let the GPU's own do so, not a remote or software one.";
constexpr std::array kOfDisplays = std::to_array<KnownError>({
    {"isplay", R"((?i)(?:could not connect to|can(?:no|')t open|failed to open|unable to open) (?:X )?display)",
     kNoDisplay, kGiveDisplay},
    {"GLSL", R"(GLSL [\d.]+ is not supported)", kOldOpenGl, kNvidiaDraws},
    {"Framebuffer with requested attributes not available", "", kOldOpenGl, kNvidiaDraws, kPossible},
    {"libGL error: failed to load driver", "", "OpenGL finds no driver for this display",
     "Install the OpenGL part of the GPU's driver. A container needs NVIDIA_DRIVER_CAPABILITIES=all."},
    {"Could not get EGL display connection", "", "Jetson's EGL cannot use the display that DISPLAY names",
     "Over ssh, run `unset DISPLAY`, or set it to the Jetson's own screen, :0."},
    {"DISPLAY environment variable is missing", "", kNoDisplay, kGiveDisplay},
    {"GL", R"((?i)(?:error|fail).*\b(cu(?:da)?(?:GraphicsGLRegister\w+|GLSetGLDevice|GLRegister\w+))\b)",
     "{} fails, as it does when OpenGL draws on another GPU than CUDA's",
     "Let the NVIDIA GPU draw: set __NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia, or choose it in "
     "Windows' graphics settings. It does not work over ssh -X, VNC or WSL."},
});

constexpr std::string_view kRegisterPlugin =
    "Load the library that has the plug-in, and call initLibNvInferPlugins first. TensorRT's own plug-ins and "
    "operators depend on its version.";
constexpr std::string_view kNotInFfmpeg = "this FFmpeg was built without {}";
constexpr std::string_view kFfmpegWithCuda =
    "Configure it with nv-codec-headers and --enable-nvenc, --enable-cuvid or --enable-libnpp, and see that this copy "
    "is "
    "the one on PATH.";
constexpr std::array kOfParts = std::to_array<KnownError>({
    {"Rebuild the library with Windows, GTK", "", "this OpenCV was built without windows",
     "Install libgtk-3-dev and build OpenCV again, or use a build that is not headless."},
    {"throw_no_cuda", "", "this OpenCV was built without that CUDA part",
     "Build it with -DWITH_CUDA=ON and opencv_contrib. cudacodec also needs the Video Codec SDK and "
     "-DWITH_NVCUVID=ON."},
    {"Unknown layer type", R"(layer type: (\w+))", "this build of Caffe has no layer {}",
     "Build the fork that the model is for (WITH_PYTHON_LAYER=1 for Python layers), and link all of its library."},
    {"Unrecognized", R"(Unrecognized (\w+ style '[^']+'))", "this build has no {}",
     "Build it with the package or plug-in that has that style. If none does, the input is for another version."},
    {"Unknown encoder", R"('(\w+_nvenc)')", kNotInFfmpeg, kFfmpegWithCuda},
    {"Unknown decoder", R"('(\w+_cuvid)')", kNotInFfmpeg, kFfmpegWithCuda},
    {"No such filter", R"('(\w+_(?:npp|cuda))')", kNotInFfmpeg, kFfmpegWithCuda},
    {"no element \"nv", R"re(no element "(\w+)")re", "GStreamer has not loaded NVIDIA's plug-in {}",
     "Install JetPack's or DeepStream's plug-ins (a container needs `--runtime nvidia`), and delete "
     "~/.cache/gstreamer-1.0."},
    {"ailed to load", R"(ailed to load (?:the )?(CUDA|OpenCL) plug-?in)", "the program cannot load its {} plug-in",
     "Build or download the plug-in, which is often a project of its own, and put it beside the program."},
    {"could not find plugin", R"(find plugin:? (\w+))", "TensorRT has no plug-in {}", kRegisterPlugin},
    {"No importer registered for op", R"(op: (\w+))", "this TensorRT cannot import the operator {}",
     "Use a later TensorRT, export the model without that operator, or load a plug-in for it."},
});

constexpr std::string_view kNoEncoder = "this GPU has no video encoder for that codec and format";
constexpr std::string_view kCheckEncoder =
    "Choose a codec and a pixel format that NVIDIA's support matrix lists for it.";
constexpr std::array kOfCalls = std::to_array<KnownError>({
    {"no optimization profile", "", "the model has a dynamic shape, and TensorRT is given no range for it",
     "Add an optimization profile (trtexec's --minShapes, --optShapes and --maxShapes), or export a fixed shape."},
    {"Network must have at least one output", "", "TensorRT's network is empty: the model was not parsed",
     "Check the model's path, and read the parser's errors above. Export it with an opset that this TensorRT has."},
    {"Could not find any implementation for node", "",
     "TensorRT has no kernel for a layer, most often for lack of workspace",
     "Raise the workspace limit. If it stays, use another precision or a later TensorRT."},
    {"no supported formats", "", "TensorRT has no kernel for a layer of the model in this precision",
     "Use the model file that the project made for TensorRT, and see that its plug-ins support this precision."},
    {"weights", R"(weights has count \d+ but \d+ was expected|[Ww]eights\.values != nullptr)",
     "the weights do not fit the network that the program builds",
     "Export them from the release and size of the model that the project names, and set the number of classes."},
    {"While parsing node", R"(node number \d+ \[(\w+))", "this TensorRT cannot import the model's {} node",
     "Export the model with an older opset and simplify it, or use a later TensorRT."},
    {"NVENC capable devices", "", kNoEncoder, kCheckEncoder},
    {"OpenEncodeSessionEx failed", "unsupported device|no encode device", kNoEncoder, kCheckEncoder},
    {"CUDA_ERROR_FILE_NOT_FOUND", "", "the program does not find its file of GPU code",
     "Run it from the folder that has its .ptx or .cubin file."},
    {"inary for ", R"((?i)\bno binary for (?:this )?(?:GPU|device))", "the program holds no code for this GPU",
     "Take or make a build for this GPU's architecture: an old GPU needs one made with an older toolkit."},
    {"likely mismatch of architecture", "", "the program was built for another GPU architecture",
     "Configure it for this GPU's architecture, and build again."},
    {"unhandled system error", "(?i)nccl", "NCCL could not get shared memory or a network connection",
     "NCCL_DEBUG=INFO shows which. Give a container `--shm-size=1g --ulimit memlock=-1`, and name the network in "
     "NCCL_SOCKET_IFNAME."},
});

constexpr std::array kOfMemory = std::to_array<KnownError>({
    {"instance of 'std::bad_alloc'", "", "the program asked for more memory than the machine gives",
     "Use a smaller input or fewer threads, or add memory or swap. A damaged input file can give a huge size too."},
});

constexpr std::array kOfDevices = std::to_array<KnownError>({
    {"CUDA",
     R"((?i)\bno CUDA[ -](?:(?:capable|enabled|compatible) )?(?:devices?|GPUs?) (?:(?:were |was )?found|detected|available)\W*\n)",
     "CUDA sees no GPU"},
    {"no supported GPU found", "beignet", "Beignet, a driver for old Intel GPUs, does not know this one",
     "Remove beignet-opencl-icd, and install the OpenCL driver of this GPU's vendor."},
    {"Unable to query number of CUDA devices", "",
     "CUDA cannot start: the driver is missing, or older than the toolkit",
     "Install a driver that is new enough for the program's CUDA; `gpumake doctor` compares them."},
    {"Failed to initialize NVML: Unknown Error", "", "the container has lost its access to the GPU",
     "Start it again with `--gpus all`."},
});

constexpr std::string_view kNotInRos = "ROS does not find the package or its file";
constexpr std::string_view kSourceWorkspace =
    "Build the workspace, and source its devel/setup.bash or install/setup.bash in this terminal. With rosbuild, add "
    "the package's folder to ROS_PACKAGE_PATH.";
constexpr std::array kOfRos = std::to_array<KnownError>({
    {"[rospack] Error", "not found|no such package", kNotInRos, kSourceWorkspace},
    {"Resource not found: ", "", kNotInRos, kSourceWorkspace},
    {"is neither a launch file in package", "", kNotInRos, kSourceWorkspace},
    {"cannot launch node of type", "", kNotInRos, kSourceWorkspace},
    {"not found, searching: [", "", kNotInRos, kSourceWorkspace},
});

const RegisteredPart kRos({"deps/missing-package", [](Case& c) { report_known_errors(c, kOfRos); }});
const RegisteredPart kDevices({"runtime/device-not-accessible", [](Case& c) { report_known_errors(c, kOfDevices); }});
const RegisteredPart kCopies({"link/indirect-dependency", [](Case& c) { report_known_errors(c, kOfCopies); }});
const RegisteredPart kParts({"deps/built-without-gpu", [](Case& c) { report_known_errors(c, kOfParts); }});
const RegisteredPart kCalls({"runtime/call-failed", [](Case& c) { report_known_errors(c, kOfCalls); }});
const RegisteredPart kMemory({"host/out-of-memory", [](Case& c) { report_known_errors(c, kOfMemory); }});

const Registered kRule({
    .id = "runtime/no-display",
    .cause = "The program draws with OpenGL or opens a window, and has no display, or one that another GPU serves.",
    .repair = "Run it on a desktop that the NVIDIA GPU draws, or with its option for no window.",
    .avoid = "Reinstalling the toolkit.",
    .explain = [](Case& c) { report_known_errors(c, kOfDisplays); },
    .supersedes = {"runtime/call-failed", "runtime/device-not-accessible"},
    .is_last_resort = true,
});

}  // namespace gpumake::rules::run_time_setup
