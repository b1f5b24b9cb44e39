// A JIT cache that reports a kernel's resources on a hit as well as on a miss. It needs no GPU.
//
//   jit_cache CACHE_FOLDER [COMPILER]
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <hipgauge/binary.hpp>
#include <hipgauge/storage.hpp>
#include <string>
#include <vector>

namespace hg = hipgauge;
namespace fs = std::filesystem;

namespace {

constexpr const char* target = "gfx90a";

/// What a code generator would emit for one shape.
std::string reverseSource(int items) {
  return "constexpr int items = " + std::to_string(items) + R"(;
extern "C" __attribute__((global)) void reverse(volatile float* row) {
  float held[items];
#pragma unroll
  for (int i = 0; i < items; ++i) held[i] = row[i];
#pragma unroll
  for (int i = 0; i < items; ++i) row[i] = held[items - 1 - i];
})";
}

void run(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) != 0 ||
      waitpid(child, &status, 0) < 0 || status != 0) {
    throw std::runtime_error(command[0] + " failed");
  }
}

/// The usage of the cached kernel, which is compiled first if need be.
std::vector<hg::KernelUsage> build(const fs::path& cache, const std::string& compiler,
                                   const std::string& source) {
  const fs::path entry =
      cache / std::to_string(std::hash<std::string>()(compiler + target + source));
  const std::string usagePath = entry / hg::usageFileName;
  try {
    if (auto usage = hg::readUsageFile(usagePath)) return *usage;
  } catch (const hg::Error& error) {
    if (error.code() != hg::ErrorCode::badFormat) throw;
    std::fprintf(stderr, "%s; compiling again\n", error.what());
  }

  fs::create_directories(entry);
  std::ofstream(entry / "kernel.hip") << source;
  run({compiler, "-c", "-x", "hip", "--cuda-device-only", "-O3", "-nogpuinc", "-nogpulib",
       std::string("--offload-arch=") + target, entry / "kernel.hip", "-o",
       entry / "kernel.hsaco"});
  std::vector<hg::KernelUsage> usage =
      hg::usageOf(hg::KernelTable::fromFile(entry / "kernel.hsaco"));
  hg::UsageRecorder::record(usage);
  hg::writeUsageFile(usagePath, usage);  // Last, so that it marks the entry as complete.
  return usage;
}

std::string describe(const hg::KernelAttributes& kernel) {
  const auto shown = [](const auto& figure) {
    return figure ? std::to_string(*figure) : "unknown";
  };
  const hg::JitNumbers triton = hg::tritonNumbers(kernel);
  return "n_regs " + std::to_string(triton.n_regs) + ", n_max_threads " +
         std::to_string(triton.n_max_threads) + ", n_spills " + shown(triton.n_spills) +
         " (Triton) or " + shown(hg::tileLangNumbers(kernel).n_spills) + " (TileLang); " +
         shown(kernel.vgprSpills) + " VGPRs spilled, " + std::to_string(kernel.localSizeBytes) +
         " bytes of scratch";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: jit_cache CACHE_FOLDER [COMPILER]");
  std::vector<std::string> reports;
  for (int call = 0; call < 2; ++call) {
    hg::UsageRecorder compiled;
    const auto usage = build(argv[1], argc > 2 ? argv[2] : "clang++-22", reverseSource(150));
    reports.push_back(describe(usage.at(0).attributes));
    std::printf("%s: %s\n", compiled.kernels().empty() ? "hit " : "miss", reports.back().c_str());
  }
  return reports[0] == reports[1] ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
