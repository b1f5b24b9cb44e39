// The three examples. Each exits with 0 only if its result equals the CPU's.
#include <hipgauge/binary.hpp>

#include "runtime/fixtures.hpp"
#include "support/process.hpp"

using namespace hg::test;

namespace {

/// The simulated agent runs no code, so there an example must notice that its result is wrong.
std::string outputOf(const std::vector<std::string>& command, const char* kernel) {
  Outcome outcome;
  const std::vector<Dispatch> sent = dispatchesOf([&] { outcome = run(command); });
  BOOST_TEST(outcome.status == (simulated() ? 1 : 0), outcome.out << outcome.err);
  BOOST_TEST((!simulated() || (!sent.empty() && contains(sent.back().kernel, kernel))));
  return outcome.out;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(launch_examples)

BOOST_AUTO_TEST_CASE(reduction) {
  BOOST_TEST(contains(outputOf({EXAMPLES_DIR "/reduction"}, "sum"), "of dynamic shared memory"));
}

BOOST_AUTO_TEST_CASE(hipcc_app) {
  const std::string output = outputOf({EXAMPLES_DIR "/hipcc_app"}, "edges");
  BOOST_TEST((contains(output, "blocks of 64 x ") && contains(output, "(the model's pick)")));
}

BOOST_AUTO_TEST_CASE(flash_attention) {
  const std::string table = outputOf({EXAMPLES_DIR "/flash_attention"}, "attention_q");
  for (const char* part : {"chosen: ", "outranked", "cannot run: 303,104 bytes", "Tuned pick"}) {
    BOOST_TEST(contains(table, part), part);
  }
  if (hg::detail::onNvidia) return;
  for (const char* target : {"gfx90a", "gfx942", "gfx1100"}) {
    BOOST_TEST(
        hg::KernelTable::fromFile(EXAMPLES_DIR "/attention_kernels.hsaco", {target}).size() == 27U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
