// Sweeps generated kernels through clang, and compares its occupancy remark with the model on the
// binary from the same compile. docs/occupancy.md describes each cause of a difference.

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <hipgauge/binary.hpp>
#include <hipgauge/model.hpp>
#include <map>
#include <set>
#include <sstream>

#include "support/files.hpp"
#include "support/process.hpp"

namespace hg = hipgauge;
using hg::detail::Family;

namespace {

struct Probe {
  int vgprs, agprs, sgprs, lds, block;
};

/// One kernel on each side of every step that any register granule could make, of the first LDS
/// steps with and without a granule, and of every wave count.
std::vector<Probe> probesFor(const hg::Target& target, int wave) {
  const hg::detail::Hardware& hardware = target.row().hardware;
  std::vector<Probe> probes;
  for (int vgprs = 20; vgprs < 256; vgprs += vgprs < 132 ? 4 : 12) {
    probes.push_back({vgprs, 0, 0, 0, wave});
    probes.push_back({vgprs + 1, 0, 0, 0, wave});
  }
  // A hardware bug fixes the count of these two at 96, special registers included.
  const int mostSgprs = target.name() == "gfx802" || target.name() == "gfx805" ? 88 : 100;
  for (int sgprs = 56; sgprs <= mostSgprs && hardware.family == Family::gcn; ++sgprs) {
    probes.push_back({0, 0, sgprs, 0, wave});
  }
  for (int agprs = 27; agprs < 256 && hardware.agprs != hg::detail::AgprFile::none; agprs += 19) {
    probes.push_back({37, agprs, 0, 0, wave});
  }
  const int limit = static_cast<int>(target.maxSharedBytesPerBlock());
  for (const int blocks : {2, 3, 5, 6, 7, 9, 13}) {
    for (const int lds :
         {limit / blocks / 1024 * 1024, limit / blocks / 4 * 4, limit / blocks + 4}) {
      probes.push_back({0, 0, 0, lds, 256});
    }
  }
  for (int block = wave; block <= 1024; block += block < 8 * wave ? wave : 3 * wave) {
    probes.push_back({0, 0, 0, 0, block});
    probes.push_back({84, 0, 0, 0, block - 1});
  }
  return probes;
}

std::string sourceOf(const std::vector<Probe>& probes) {
  std::ostringstream source;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const Probe& p = probes[i];
    source << "extern \"C\" __attribute__((global, amdgpu_flat_work_group_size(" << p.block << ", "
           << p.block << "))) void k" << i << "() {\n";
    for (const auto& [file, count] : {std::pair{'v', p.vgprs}, {'a', p.agprs}, {'s', p.sgprs}}) {
      if (count > 0) source << R"(asm volatile("" ::: ")" << file << count - 1 << "\");\n";
    }
    if (p.lds > 0) {
      source << "volatile __attribute__((shared)) char lds[" << p.lds << "];\n"
             << "lds[__builtin_amdgcn_workitem_id_x()] = 1;\n";
    }
    source << "}\n";
  }
  return source.str();
}

std::map<std::string, int> occupancyRemarks(const std::string& log) {
  std::map<std::string, int> waves;
  std::string function;
  const auto after = [](const std::string& line, std::string_view key) {
    std::string word;
    const std::size_t at = line.find(key);
    if (at != std::string::npos) std::istringstream(line.substr(at + key.size())) >> word;
    return word;
  };
  for (const std::string& line : hg::test::splitLines(log)) {
    if (const std::string name = after(line, "Function Name: "); !name.empty()) function = name;
    const std::string figure = after(line, "Occupancy [waves/SIMD]: ");
    if (!figure.empty()) waves[function] = std::stoi(figure);
  }
  return waves;
}

/// The named ways in which LLVM 22 departs from the hardware.
enum Cause : unsigned { ldsGranule = 1, sgprSteps = 2, wholeBlocks = 4, allCauses = 7 };

/// Our model, with the given departures made on purpose.
int wavesWith(unsigned causes, const hg::Target& target, hg::KernelAttributes kernel) {
  hg::detail::TargetRow row = target.row();
  if ((causes & ldsGranule) != 0) row.hardware.sharedGranule = 1;
  const hg::Target believed(row);
  const hg::detail::OccupancyModel model(believed, kernel);
  int perSimd = model.wavesPerSimd();
  if ((causes & sgprSteps) != 0 && row.hardware.family == Family::gcn) {
    const int sgprs = *kernel.numSgprs;
    const int byLlvm = 10 - (sgprs > 80 ? 1 : 0) - (sgprs > 88 ? 1 : 0) - (sgprs > 100 ? 1 : 0);
    kernel.numSgprs = kernel.allocatedSgprs = 1;
    perSimd = std::min(hg::detail::OccupancyModel(believed, kernel).wavesPerSimd(), byLlvm);
  }
  const int block = kernel.maxThreadsPerBlock;
  if ((causes & wholeBlocks) != 0) {
    kernel.numRegs = 1;
    kernel.allocatedVgprs = kernel.numSgprs = kernel.allocatedSgprs = 1;
  }
  return std::min(perSimd, hg::occupancy(believed, kernel, block).wavesPerSimd);
}

/// The fewest departures that turn our answer into LLVM's, if any do.
std::optional<unsigned> causesOf(int llvmWaves, const hg::Target& target,
                                 const hg::KernelAttributes& kernel) {
  if (wavesWith(allCauses, target, kernel) != llvmWaves) return std::nullopt;
  unsigned causes = allCauses;
  for (const unsigned cause : {wholeBlocks, sgprSteps, ldsGranule}) {
    if (wavesWith(causes & ~cause, target, kernel) == llvmWaves) causes &= ~cause;
  }
  return causes;
}

struct Tally {
  int kernels = 0;
  int equal = 0;
  std::map<unsigned, int> byCause;
};

void compare(const hg::Target& target, int wave, bool cuMode, Tally& tally) {
  const hg::test::TempDir dir;
  const std::vector<Probe> probes = probesFor(target, wave);
  std::vector<std::string> command = {HIPGAUGE_CLANG,
                                      "-x",
                                      "hip",
                                      "--cuda-device-only",
                                      "-O1",
                                      "-w",
                                      "--no-gpu-bundle-output",
                                      "-nogpulib",
                                      "-nogpuinc",
                                      "-fno-caret-diagnostics",
                                      "-Rpass-analysis=kernel-resource-usage",
                                      "--offload-arch=" + std::string(target.name()),
                                      dir.write("probes.hip", sourceOf(probes)),
                                      "-o",
                                      dir / "probes.co"};
  if (wave != target.waveSize()) command.emplace_back("-mwavefrontsize64");
  if (cuMode) command.emplace_back("-mcumode");
  const hg::test::Outcome compile = hg::test::run(command);
  BOOST_TEST_REQUIRE(
      compile.status == 0,
      compile.err.substr(std::min(compile.err.find("error"), compile.err.size()), 500));
  const std::map<std::string, int> remarks = occupancyRemarks(compile.err);

  const hg::KernelTable table = hg::KernelTable::fromFile(dir / "probes.co");
  BOOST_TEST_REQUIRE(table.size() == probes.size());
  for (const hg::KernelInfo& kernel : table) {
    const hg::KernelAttributes& a = kernel.attributes;
    const int llvmWaves = remarks.at(std::string(kernel.name));
    const int ours = hg::occupancy(target, a, a.maxThreadsPerBlock).wavesPerSimd;
    const std::optional<unsigned> causes = causesOf(llvmWaves, target, a);
    BOOST_TEST_CONTEXT(target.name()
                       << " wave" << wave << (cuMode ? " CU mode: " : ": ") << a.numRegs
                       << " VGPRs, " << *a.numSgprs << " SGPRs, " << a.sharedSizeBytes
                       << " bytes, block " << a.maxThreadsPerBlock) {
      BOOST_TEST(causes.has_value(),
                 "ours " << ours << ", LLVM's " << llvmWaves << ", and no cause");
      BOOST_TEST(wavesWith(0, target, a) == ours);
      BOOST_TEST(hg::findTarget(kernel.target)->name() == target.name());
      BOOST_TEST((hg::detail::allocationOf(target, a) <= hg::detail::Allocation::mirrorsLimit),
                 "padding misread");
    }
    ++tally.kernels;
    tally.equal += ours == llvmWaves ? 1 : 0;
    for (const unsigned cause : {ldsGranule, sgprSteps, wholeBlocks}) {
      tally.byCause[cause] += ours != llvmWaves && (causes.value_or(0) & cause) != 0 ? 1 : 0;
    }
  }
}

/// Every processor from gfx801 on, as clang lists them.
std::set<std::string> clangTargets() {
  const hg::test::Outcome help = hg::test::run(
      {HIPGAUGE_CLANG, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"});
  std::set<std::string> names;
  std::istringstream words(help.out + help.err);
  for (std::string word; words >> word;) {
    const bool tooOld = word.size() == 6 && word < "gfx801";
    if (word.rfind("gfx", 0) == 0 && !tooOld) names.insert(word);
  }
  return names;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(llvm_oracle)

BOOST_AUTO_TEST_CASE(every_difference_from_clang_has_a_named_cause) {
  const std::set<std::string> names = clangTargets();
  BOOST_TEST(names.size() >= 42U);
  Tally tally;
  for (const std::string& name : names) {
    const std::optional<hg::Target> target = hg::findTarget(name);
    BOOST_TEST_REQUIRE(target.has_value(), name << " has no row");
    compare(*target, target->waveSize(), false, tally);
    if (target->row().hardware.family != Family::rdna) continue;
    compare(*target, 64, true, tally);
    // The two mixed modes add nothing new within a generation.
    if (name.back() != '0') continue;
    compare(*target, 32, true, tally);
    compare(*target, 64, false, tally);
  }
  BOOST_TEST_MESSAGE(tally.kernels << " kernels, " << tally.equal << " equal; LDS granule "
                                   << tally.byCause[ldsGranule] << ", SGPR steps "
                                   << tally.byCause[sgprSteps] << ", whole blocks "
                                   << tally.byCause[wholeBlocks]);
  // A cause that explains nothing should not be documented.
  for (const auto& [cause, count] : tally.byCause) BOOST_TEST(count > 0, "cause " << cause);
}

BOOST_AUTO_TEST_SUITE_END()
