#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "binary/oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

BOOST_AUTO_TEST_SUITE(rocsparse)

BOOST_AUTO_TEST_CASE(check_names_exactly_the_kernels_that_llvm_says_spill) {
  std::set<std::string> byLlvm;
  for (const std::string& fingerprint : fingerprintsByLlvmOfBundles({HIPGAUGE_ROCSPARSE})) {
    std::istringstream line(fingerprint);
    std::vector<std::string> fields;
    for (std::string field; std::getline(line, field, '|');) fields.push_back(field);
    const int spills = std::stoi(fields.at(8)) + std::stoi(fields.at(9));
    if (spills > 0) byLlvm.insert(fields[0] + " " + fields[1] + " " + std::to_string(spills));
  }

  const Outcome outcome = runCli({"check", HIPGAUGE_ROCSPARSE, "--max-spills", "0", "--json"});
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  std::set<std::string> named;
  for (const nlohmann::json& kernel : report.at("kernels")) {
    // The others call functions, whose spills no note states.
    if (kernel.at("findings").at(0).at("kind") != "overLimit") continue;
    named.insert(kernel.at("target").get<std::string>() + " " +
                 kernel.at("name").get<std::string>() + " " +
                 kernel.at("findings").at(0).at("value").dump());
  }
  BOOST_TEST(outcome.status == 1);
  BOOST_TEST(!byLlvm.empty());
  BOOST_TEST(named == byLlvm, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_whole_library_equals_its_own_baseline) {
  const TempDir folder;
  const std::string baseline = folder / "baseline.json";
  BOOST_TEST(runCli({"check", HIPGAUGE_ROCSPARSE, "--baseline", baseline, "--update"}).status == 0);
  BOOST_TEST(runCli({"check", HIPGAUGE_ROCSPARSE, "--baseline", baseline, "--strict"}).out ==
             "check passed: 88,137 kernels; 1 file checked, 0 with no GPU code, 0 not checked\n");
  BOOST_TEST(contains(runCli({"diff", baseline, HIPGAUGE_ROCSPARSE}).out,
                      "0 changed (0 lost occupancy), 0 added, 0 removed"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
