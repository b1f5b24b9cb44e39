// Which kernels a --kernel pattern selects.
#include "binary/forge.hpp"
#include "cli/fixtures.hpp"

namespace hipgauge::test {
namespace {

bool selects(const std::string& pattern, const std::string& name) {
  const TempDir folder;
  const std::string file =
      folder.write("kernel.co", forge::codeObject(forge::note(forge::kernel(name))));
  const Outcome outcome = runCli({"inspect", file, "--json", "--kernel", pattern});
  return outcome.status == 0 && pick(outcome.out, {"/numRegs"}).size() == 1;
}

BOOST_AUTO_TEST_SUITE(pattern)

BOOST_AUTO_TEST_CASE(a_part_or_a_glob_of_any_form_of_the_name_selects) {
  const char* name = "_ZN4blas4gemmIDF16_EEvPT_";
  for (const char* text : {"gemm", "4gemmI", "gemm<_Float16>", "(_Float16*)", "blas::*", "*gemm*",
                           "blas::g?mm<*>", "_ZN4blas*", ""}) {
    BOOST_TEST(selects(text, name), text);
  }
  for (const char* text : {"Gemm", "gemm<float>", "gemm*", "*gemv*", "?"}) {
    BOOST_TEST(!selects(text, name), text);
  }
}

BOOST_AUTO_TEST_CASE(a_name_selects_itself) {
  for (const char* name : {"saxpy", "_Z9k", "_Z1kPDF16_", "a*b?", "*"}) {
    BOOST_TEST(selects(name, name), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
