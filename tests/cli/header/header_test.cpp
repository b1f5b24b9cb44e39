#include "cli/fixtures.hpp"

namespace hipgauge::test {
namespace {

struct WithHeader : TempDir {
  /// Compiles `code` after the header that `arguments` make.
  [[nodiscard]] Outcome compileAgainst(Words arguments, const std::string& code) const {
    arguments.insert(arguments.begin(), {"header", "-o", *this / "kernels.hpp"});
    expect(runCli(arguments), 0);
    const std::string source =
        write("use.cpp",
              "#include <cassert>\n#include <cerrno>\n#include <cmath>\n#include <cstdint>\n"
              "#include \"kernels.hpp\"\n" +
                  code);
    return run({HIPGAUGE_CXX, "-std=gnu++20", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic",
                "-Werror", std::string("-I") + HIPGAUGE_SOURCE_DIR + "/include", source});
  }
};

BOOST_FIXTURE_TEST_SUITE(header, WithHeader)

BOOST_AUTO_TEST_CASE(a_binarys_figures_are_constant_expressions) {
  // The source fixes 42 VGPRs and 10 AGPRs, and 8 KiB of LDS lets eight blocks share a CU.
  expect(compileAgainst({sampleBinary()}, R"(
      #include <hipgauge/model.hpp>
      constexpr hipgauge::KernelAttributes tile = kernels::gfx90a::tile_2048;
      static_assert(tile.numRegs == 44 + 10 && tile.numAgprs == 10 && tile.sharedSizeBytes == 8192);
      static_assert(tile.maxThreadsPerBlock == 256 && tile.waveSize == 64 && !tile.wgpMode);
      static_assert(hipgauge::occupancy(hipgauge::devices::mi250x, tile, 256).wavesPerSimd == 8);
      static_assert(kernels::gfx90a_xnack_off::tile_2048.numRegs == tile.numRegs);
      static_assert(kernels::gfx1030::calls.dynamicStack == true && kernels::gfx1030::calls.waveSize == 32);
      )"),
         0);
}

BOOST_AUTO_TEST_CASE(awkward_names_become_valid_identifiers) {
  const std::vector<Words> names{{"_ZN4blas4gemmIfLi128EEEvPT_", "blas_gemm_float_128"},
                                 {"_Z4fillIPiLin1EEvv", "fill_int_ptr_neg1"},
                                 {"_Z4fillIiLi1EEvv", "fill_int_1"},
                                 {"_ZN12_GLOBAL__N_16hiddenEv", "hidden"},
                                 {"class", "class_"},
                                 {"requires", "requires_"},
                                 {"linux", "linux_"},
                                 {"errno", "errno_"},
                                 {"hipgauge", "hipgauge"},
                                 {"std", "std"},
                                 {"__amd_rocclr__copy", "amd_rocclr_copy"},
                                 {"2d.kernel$1", "k2d_kernel_1"},
                                 {"a\n#error injected\\", "a_error_injected"},
                                 {"\xE6\xA0\xB8", "k"}};
  std::vector<Entry> kernels;
  std::string code;
  for (const Words& name : names) {
    kernels.push_back({name[0], static_cast<int>(kernels.size()) + 1, 0, 0, "gfx11-generic",
                       R"({"requiredBlock": [8, 4, 2]})"});
    code += "static_assert(my::app::gfx11_generic::" + name[1] +
            ".numRegs == " + std::to_string(kernels.size()) + ");\n";
  }
  code += "static_assert(my::app::gfx11_generic::k.requiredBlock->y == 4);";
  expect(compileAgainst({usageFile(*this, "a.json", kernels), "--namespace", "my::app"}, code), 0);
}

BOOST_AUTO_TEST_CASE(a_name_may_be_any_macros_too) {
  const std::string file = usageFile(*this, "a.json",
                                     {{"M_PI", 1},
                                      {"SIZE_MAX", 2},
                                      {"ERANGE", 3},
                                      {"GEMM", 4},
                                      {"assert", 5},
                                      {"math_errhandling"},
                                      {"defined"}});
  expect(compileAgainst({file}, R"(
      namespace k = kernels::gfx942;
      static_assert(k::M_PI_.numRegs == 1 && k::SIZE_MAX_.numRegs == 2 && k::ERANGE_.numRegs == 3);
      static_assert(k::GEMM.numRegs == 4 && k::assert.numRegs == 5);
      static_assert(M_PI > 3 && SIZE_MAX > 0 && ERANGE > 0);)"),
         0);
}

BOOST_AUTO_TEST_CASE(an_overload_never_takes_over_a_name) {
  const Entry first{"_Z5scalePf", 10};
  const std::string alone = runCli({"header", usageFile(*this, "a.json", {first})}).out;
  const std::size_t at = alone.find("scale_");
  const std::string stable = alone.substr(at, alone.find('{', at) - at);
  BOOST_TEST(stable == "scale_37c4edf4f5d9");  // Applications spell this, so it must never change.
  BOOST_TEST(contains(alone, " scale = " + stable));

  const std::string both = usageFile(*this, "a.json", {{"_Z5scalePd", 20}, first});
  expect(compileAgainst({both}, "static_assert(kernels::gfx942::" + stable +
                                    ".numRegs == 10);\n"
                                    "namespace kernels::gfx942 { int scale; }"),
         0);
}

BOOST_AUTO_TEST_CASE(differing_copies_give_the_costliest) {
  const std::string file = usageFile(*this, "a.json", {{"k", 64}, {"k", 136}, {"k", 128}});
  expect(runCli({"header", file}), 0, {"136,  // numRegs", "this is the costliest"});
}

BOOST_AUTO_TEST_CASE(nothing_is_written_from_bad_input) {
  const std::string output = write("kernels.hpp", "kept");
  const std::string partial =
      usageFile(*this, "a.json", {{"k", 8, 0, 0, "gfx942", R"({"maxThreadsPerBlock": null})"}});
  expect(runCli({"header", partial, "-o", output}), 2, {"'k' lacks"});
  expect(runCli({"header", sampleBinary(), "-k", "misspelt", "-o", output}), 2,
         {"no kernel matches"});
  expect(runCli({"header", sampleBinary(), "--namespace", "a {} b", "-o", output}), 2,
         {"namespace"});
  expect(runCli({"header", partial, "-o", partial}), 2, {"overwrite"});
  BOOST_TEST(readFile(output) == "kept");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
