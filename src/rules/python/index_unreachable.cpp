#include "rules/python/support/known_messages.h"

namespace gpumake::rules::deps_index_unreachable {

constexpr const char* kNoRoute = "the installer cannot connect to the server";
constexpr const char* kNetwork =
    "Check the network, and set HTTPS_PROXY if it needs a proxy. Or run `pip download` elsewhere, and give pip that "
    "folder with `--no-index --find-links`.";
constexpr const char* kPrebuilt = "the build of {package} downloads a file, and cannot connect to the server";
constexpr const char* kFetchIt =
    "Check the network or set HTTPS_PROXY. Or fetch its wheel elsewhere, and give that file to `{install}`.";

constexpr KnownMessage kMessages[] = {
    {"CERTIFICATE_VERIFY_FAILED", "",
     "the server's certificate is not trusted, as behind a proxy that inspects connections",
     "Name your network's certificate in PIP_CERT and SSL_CERT_FILE."},
    {"problem confirming the ssl certificate", "", "the secure connection to the server fails, as behind a proxy",
     "Check HTTPS_PROXY, whose address most often starts with http://, and name your network's certificate in "
     "PIP_CERT. Or fetch the wheel with a browser.",
     kLikely},
    {"after connection broken by", R"(total=[0-2]|Could not find a version|: /\S+/$)", kNoRoute, kNetwork},
    {"Read timed out", "ReadTimeoutError: ", "a download stalled",
     "Try again on a better connection, with {again --timeout 120}."},
    {"Max retries exceeded with url", "", kNoRoute, kNetwork},
    {"CondaHTTPError", "", kNoRoute, "Check the network, and set HTTPS_PROXY if it needs a proxy."},
    {"error sending request for url", "", kNoRoute, kNetwork},
    {"<urlopen error", "", kPrebuilt, kFetchIt, kLikely},
    {"Remote end closed connection without response", "", kPrebuilt, kFetchIt, kLikely},
    {"fatal: unable to access 'http", "", "git cannot connect to the repository",
     "Check the network, or set HTTPS_PROXY. Or clone it elsewhere, and install that folder."},
    {"error: RPC failed", "", "the connection broke while git fetched the repository",
     "Try again, or clone it elsewhere and install that folder."},
    {"because the SSL module is not available", "", "this Python has no SSL, so pip cannot reach the index",
     "Activate the conda environment first, or use a Python that was built with OpenSSL."},
    {"Certificate did not match expected hostname", "",
     "another server answers for the index, as after a change of the hosts file or behind a proxy",
     "Take the index out of the hosts file, and check the proxy and the name server."},
    {"Missing dependencies for SOCKS support", "", "a variable names a SOCKS proxy, which this pip cannot use",
     "Run `unset all_proxy ALL_PROXY`, or name an HTTP proxy."},
    {"check_hostname requires server_hostname", "",
     "the proxy's address starts with https://, and the proxy speaks plain HTTP",
     "Set HTTPS_PROXY to its address with http://, or turn the proxy off."},
    {"not enough bytes were received", "", "a download broke off", "Run {again --resume-retries 20}."},
    {"ConnectionResetError", "", "the connection broke during a download", kNetwork, kLikely},
    {"IncompleteRead(", "", "a download broke off", kNetwork, kLikely},
    {"Could not install packages due to", "HTTPSConnectionPool", kNoRoute, kNetwork},
};

void explain(Case& c) {
  if (std::ranges::none_of(c.log.messages, &Message::is_error) && c.log.saying("Successfully installed") != nullptr)
    return;
  const auto is_installers = [](const Message& each) {
    return each.says_any({"pip", "conda", "Conda", "Collecting ", "Failed to fetch", "Failed to download",
                          "Could not install packages", "incomplete-download", "check_hostname requires"});
  };
  if (std::ranges::none_of(c.log.messages, is_installers) && !is_python_build(c)) return;
  if (Report* report = report_known(c, kMessages)) {
    report->claim(c.saying({"(from versions: none)", "(from versions: )"}));
    if (report->claimed.back()->says("from versions")) {
      report->finding.severity = Severity::kError;
      report->claim(c.saying({"No matching distribution found"}));
    }
  }
}

const Registered kRule({
    .id = "deps/index-unreachable",
    .cause = "The installer, or a build that it runs, cannot reach a server. pip then says that it finds no versions.",
    .repair = "Check the network and the proxy, or download the files elsewhere.",
    .avoid = "Reading `from versions: none` as a missing wheel; turning off certificate checks.",
    .explain = explain,
    .supersedes = {"python/no-matching-wheel"},
});

}  // namespace gpumake::rules::deps_index_unreachable
