#include "oracle.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <map>

#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

using Fields = std::map<std::string, std::string, std::less<>>;

std::string shown(std::size_t value) { return std::to_string(value); }
std::string shown(const std::optional<int>& value) { return value ? std::to_string(*value) : ""; }

std::string fingerprint(const std::vector<std::string>& figures, const std::string& yaml) {
  std::string line;
  for (const std::string& figure : figures) line += figure + '|';
  return line + std::to_string(std::hash<std::string>()(yaml));
}

/// A line of YAML with one space after its key, and its value unquoted.
std::string normalised(std::string_view line) {
  const std::size_t colon = line.find(": ");
  if (colon == std::string_view::npos) return std::string(line);
  std::string_view value = line.substr(line.find_first_not_of(' ', colon + 1));
  if (value.substr(0, 5) == "!str ") value.remove_prefix(5);
  if (value.front() == '\'') value = value.substr(1, value.size() - 2);
  return std::string(line.substr(0, colon + 2)).append(value);
}

/// One kernel of llvm-readelf's output.
struct PrintedKernel {
  std::string yaml;
  Fields fields;
  std::string layout;  ///< Each argument's offset, size and kind.

  void addLine(const std::string& line) {
    yaml += line + '\n';
    const std::size_t start = line.find_first_not_of(" -");
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) return;
    const std::string key = line.substr(start, colon - start);
    if (start == 4) fields[key] = line.substr(colon + 2);
    if (key == ".offset" || key == ".size" || key == ".value_kind") {
      layout += line.substr(colon + 2) + ' ';
    }
  }

  std::string finish(const std::string& target) {
    return fingerprint(
        {target, fields[".name"], fields[".vgpr_count"], fields[".private_segment_fixed_size"],
         fields[".max_flat_workgroup_size"], fields[".group_segment_fixed_size"],
         fields[".sgpr_count"], fields[".agpr_count"], fields[".vgpr_spill_count"],
         fields[".sgpr_spill_count"], fields[".wavefront_size"],
         fields[".uses_dynamic_stack"] == "true" ? "dynamic" : "", layout},
        yaml);
  }
};

/// From "Flags: 0x63f, gfx90a, xnack-, sramecc". A feature with no sign is "either", or in code
/// object v3 "on".
std::string targetOfHeader(const std::string& output) {
  const std::size_t start = output.find("gfx", output.find("Flags:"));
  const std::string flags = output.substr(start, output.find('\n', start) - start);
  const bool v3 = contains(output, "ABI Version:                       1");
  std::string target = flags.substr(0, flags.find(','));
  for (const std::string feature : {"sramecc", "xnack"}) {
    if (v3) target += ':' + feature + (contains(flags, feature) ? '+' : '-');
    if (contains(flags, feature + '+')) target += ':' + feature + '+';
    if (contains(flags, feature + '-')) target += ':' + feature + '-';
  }
  return target;
}

void appendPrinted(const std::string& codeObject, Fingerprints& all) {
  const std::string output = runOrThrow({llvmTool("llvm-readelf"), "-h", "--notes", codeObject});
  const std::string target = targetOfHeader(output);
  std::vector<PrintedKernel> kernels;
  bool inKernels = false;
  for (const std::string& line : splitLines(output)) {
    if (line.empty() || line[0] != ' ') {
      inKernels = line == "amdhsa.kernels:";
    } else if (inKernels) {
      if (line.substr(0, 4) == "  - ") kernels.emplace_back();
      kernels.back().addLine(normalised(line));
    }
  }
  for (PrintedKernel& kernel : kernels) all.push_back(kernel.finish(target));
}

/// Appends `value` in llvm-readelf's layout. `lead` starts the first line of a list's item.
void appendYaml(const Metadata& value, std::string lead, std::string& yaml) {
  for (const auto& [key, item] : value) {
    const std::size_t indent = lead.size();
    const std::string head = lead + (key ? std::string(*key.asString()) + ':' : "-");
    lead.assign(indent, ' ');
    if (item.kind() == Metadata::Kind::map && !key) {
      appendYaml(item, head + ' ', yaml);
    } else if (item.size() != 0) {
      yaml += head + '\n';
      appendYaml(item, lead + "  ", yaml);
    } else if (item.kind() == Metadata::Kind::array) {
      yaml += head + " []\n";
    } else if (item.kind() == Metadata::Kind::boolean) {
      yaml += head + (*item.asBool() ? " true\n" : " false\n");
    } else {
      yaml += head + ' ';
      yaml.append(item.asInteger() ? std::to_string(*item.asInteger()) : *item.asString()) += '\n';
    }
  }
}

}  // namespace

std::string sample(const std::string& name) { return HIPGAUGE_SAMPLES "/" + name; }

bool hasSample(const std::string& name) { return std::filesystem::exists(sample(name)); }

std::string llvmTool(const std::string& name) { return HIPGAUGE_LLVM_BIN "/" + name; }

Fingerprints fingerprintsByLlvm(const std::vector<std::string>& codeObjects) {
  Fingerprints all;
  for (const std::string& path : codeObjects) appendPrinted(path, all);
  std::sort(all.begin(), all.end());
  return all;
}

Fingerprints fingerprintsByLlvmOfBundles(const std::vector<std::string>& files) {
  const TempDir folder;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string link = folder / std::to_string(i);
    if (!contains(files[i], ".hsaco")) {
      std::filesystem::create_symlink(files[i], link);
    } else {  // llvm-objdump finds bundles only in a host binary.
      runOrThrow({llvmTool("llvm-objcopy"), "--add-section=.hip_fatbin=" + files[i],
                  sample("host-only.o"), link});
    }
    runOrThrow({llvmTool("llvm-objdump"), "--offloading", link}, {{}, {}, folder.path()});
  }
  std::vector<std::string> codeObjects;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    if (contains(entry.path().string(), "amdgcn")) codeObjects.push_back(entry.path());
  }
  return fingerprintsByLlvm(codeObjects);
}

Fingerprints fingerprints(const KernelTable& table) {
  Fingerprints all;
  for (const KernelInfo& kernel : table) {
    const KernelAttributes& a = kernel.attributes;
    std::string layout;
    for (const KernelArgument& argument : kernel.arguments()) {
      layout += shown(argument.offset) + ' ' + shown(argument.size) + ' ' + argument.kind + ' ';
    }
    std::string yaml;
    appendYaml(kernel.metadata(), "  - ", yaml);
    all.push_back(fingerprint(
        {std::string(kernel.target), std::string(kernel.name), std::to_string(a.numRegs),
         shown(a.localSizeBytes), std::to_string(a.maxThreadsPerBlock), shown(a.sharedSizeBytes),
         shown(a.numSgprs), shown(a.numAgprs), shown(a.vgprSpills), shown(a.sgprSpills),
         shown(a.waveSize), a.dynamicStack == true ? "dynamic" : "", layout},
        yaml));
  }
  std::sort(all.begin(), all.end());
  return all;
}

void checkKernels(const KernelTable& table, const Fingerprints& expected) {
  BOOST_TEST(!expected.empty());
  BOOST_TEST(fingerprints(table) == expected, boost::test_tools::per_element());
}

void checkSamples(const std::vector<std::string>& names, const Fingerprints& expected) {
  for (const std::string& name : names) {
    BOOST_TEST_CONTEXT(name) {
      const KernelTable table = KernelTable::fromFile(sample(name));
      checkKernels(table, expected);
      BOOST_TEST(table.notices().empty());
    }
  }
}

boost::unit_test::precondition withSample(const char* name) {
  return boost::unit_test::precondition([name](auto) {
    boost::test_tools::assertion_result present = hasSample(name);
    present.message() << "the compiler for " << name << " is not installed";
    return present;
  });
}

void checkError(const std::function<void()>& read, ErrorCode code, const std::string& part) {
  try {
    read();
    BOOST_ERROR("no error, where '" << part << "' was expected");
  } catch (const Error& error) {
    BOOST_TEST((error.code() == code), "wrong code for: " << error.what());
    BOOST_TEST(contains(error.what(), part), "'" << part << "' is not in: " << error.what());
  }
}

void checkRefused(const std::string& bytes, ErrorCode code, const std::string& part) {
  for (const std::string& expected : {part, std::string("<image>: "), std::string("offset 0x")}) {
    checkError([&] { readBytes(bytes); }, code, expected);
  }
}

}  // namespace hipgauge::test
