// hipgauge::kernel(), which finds a __global__ function's code in the binary that defines it.
#include <dlfcn.h>

#include <cstdio>
#include <hipgauge/binary.hpp>

#include "binary/forge.hpp"
#include "fixtures.hpp"
#include "kernels/global_functions.hpp"
#include "support/process.hpp"

using namespace hg::test;
using hg::ErrorCode;

namespace {

hg::Kernel<int*> kernelAt(const void* function) {
  return hg::kernel(reinterpret_cast<void (*)(int*)>(const_cast<void*>(function)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(global_function)

BOOST_AUTO_TEST_CASE(a_global_function_gets_the_exact_answer) {
  const auto scale = globalScale();
  const auto loaded = portableModule().kernel<double*, double>("scale<double>");
  BOOST_TEST(scale.name() == loaded.name());
  BOOST_TEST(scale.nativeHandle() == nullptr);
  hipFuncAttributes stated{};
  mustSucceed(hipFuncGetAttributes(&stated, scale.hostFunction()));
  BOOST_TEST(scale.attributes().numRegs == stated.numRegs);
  BOOST_TEST(scale.attributes().allocatedVgprs.has_value() == !hg::detail::onNvidia);
  BOOST_TEST((scale.occupancy(256).caveat == loaded.occupancy(256).caveat));
  BOOST_TEST(scale.occupancy(256).blocks == loaded.occupancy(256).blocks);
  BOOST_TEST(scale.codeHash().has_value());
  BOOST_TEST((scale.codeHash() == globalScale().codeHash()));
}

BOOST_AUTO_TEST_CASE(static_namesakes_are_told_apart) {
  const auto small = globalTwin();
  const auto large = kernelAt(otherTwin());
  BOOST_TEST(small.attributes().sharedSizeBytes == 0U);
  BOOST_TEST(large.attributes().sharedSizeBytes == 32'000U);
  if (hg::detail::onNvidia) return;
  BOOST_TEST(small.name() == large.name());
  BOOST_TEST(small.info().value().attributes.sharedSizeBytes == 0U);
  BOOST_TEST(large.info().value().attributes.sharedSizeBytes == 32'000U);
}

BOOST_AUTO_TEST_CASE(a_configuration_serves_a_launch_of_the_applications_own) {
  const DeviceArray<int> value({0});
  const Dispatch packet =
      dispatchOf([&] { launchTwinWithChevrons({{2, 3, 5}, {16, 4, 2}}, value.data()); });
  if (simulated()) {
    BOOST_TEST((packet.block == hg::Dim3(16, 4, 2) && packet.threads == hg::Dim3(32, 12, 10)));
  } else {
    BOOST_TEST(value.toHost()[0] == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_host_function_is_no_kernel) {
  void (*plain)(int) = [](int) {};
  checkRefused([&] { static_cast<void>(hg::kernel(plain)); }, ErrorCode::hip, {"__global__"});
  plain = nullptr;
  checkRefused([&] { static_cast<void>(hg::kernel(plain)); }, ErrorCode::invalidArgument, {"null"});
}

#if !HIPGAUGE_DETAIL_NVIDIA
BOOST_AUTO_TEST_CASE(a_library_is_read_and_without_its_file_the_answer_is_an_upper_bound) {
  const TempDir folder;
  const auto load = [&](const std::string& name) {
    void* library = dlopen(folder.write(name, readFile(TWIN_PLUGIN)).c_str(), RTLD_NOW);
    BOOST_TEST_REQUIRE(library != nullptr, name);
    return reinterpret_cast<const void* (*)()>(dlsym(library, "otherTwin"))();
  };
  const auto kept = kernelAt(load("kept.so"));
  BOOST_TEST(kept.info().value().file == folder / "kept.so");
  BOOST_TEST((kept.occupancy(256).caveat != hg::Caveat::noDescriptor));

  const void* function = load("gone.so");
  BOOST_TEST_REQUIRE(std::remove((folder / "gone.so").c_str()) == 0);
  const auto gone = kernelAt(function);
  BOOST_TEST((!gone.info() && !gone.codeHash()));
  BOOST_TEST(gone.attributes().sharedSizeBytes == 32'000U);
  BOOST_TEST((gone.occupancy(256).caveat == hg::Caveat::noDescriptor));
  const DeviceArray<int> value({0});
  const Dispatch packet = dispatchOf([&] { gone.launch({1, 1}, value.data()); });
  BOOST_TEST((simulated() ? packet.sharedBytes == 32'000 : value.toHost()[0] == 2));
}

// These runtimes load no packs. So the library keeps its code for HIP, under a name that we do not
// look for, and only the pack can give us the descriptor.
BOOST_AUTO_TEST_CASE(a_library_leads_to_its_kernel_pack) {
  const TempDir folder;
  const std::string plugin = readFile(TWIN_PLUGIN);
  const std::string objcopy = HIPGAUGE_LLVM_BIN "/llvm-objcopy";
  for (const hg::KernelInfo& kernel : hg::KernelTable::fromFile(TWIN_PLUGIN)) {
    const std::string target(kernel.target);
    const std::string object = plugin.substr(kernel.origin().offset, kernel.origin().size);
    folder.write("twin_" + target + ".kpack",
                 forge::kernelPack({{"twin.so#0", {{target, object}}}}));
  }
  const auto load = [&](const std::string& name) {
    const std::string reference =
        folder.write("reference", forge::packReference(name, "twin_@GFXARCH@.kpack"));
    runOrThrow({objcopy, "--rename-section=.hip_fatbin=.hidden",
                "--add-section=.rocm_kpack_ref=" + reference, TWIN_PLUGIN, folder / name});
    void* library = dlopen((folder / name).c_str(), RTLD_NOW);
    BOOST_TEST_REQUIRE(library != nullptr, name);
    return kernelAt(reinterpret_cast<const void* (*)()>(dlsym(library, "otherTwin"))());
  };
  const auto packed = load("twin.so");
  BOOST_TEST(packed.info().value().origin().member == "twin.so#0");
  BOOST_TEST((packed.attributes().allocatedVgprs && packed.codeHash()));
  BOOST_TEST((load("in-no-pack.so").occupancy(256).caveat == hg::Caveat::noDescriptor));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
