#include "cli/fixtures.hpp"

namespace hipgauge::test {
namespace {

const Entry gemm{"gemm", 120};
const Entry gemmTail{"gemmTail", 136, 2};

struct WithBaseline : TempDir {
  const std::string original = readFile(HIPGAUGE_SOURCE_DIR "/tests/cli/gate/baseline_v1.json");
  const std::string file = write("baseline.json", original);

  [[nodiscard]] Outcome check(const std::vector<Entry>& kernels, Words flags = {}) const {
    flags.insert(flags.begin(),
                 {"check", usageFile(*this, "now.json", kernels), "--baseline", file});
    return runCli(flags);
  }
};

BOOST_FIXTURE_TEST_SUITE(baseline, WithBaseline)

BOOST_AUTO_TEST_CASE(version1_passes_and_survives_an_update_unchanged) {
  expect(check({gemmTail, gemm}, {"--strict"}), 0);
  expect(check({gemmTail, gemm}, {"--update"}), 0, {"wrote 2 kernels"});
  BOOST_TEST(readFile(file) == original);
}

BOOST_AUTO_TEST_CASE(a_lost_wave_or_more_spills_fail) {
  expect(check({{"gemm", 136}, gemmTail}), 1,
         {"FAIL gemm ", "waves per SIMD 4 -> 3", "8 fewer VGPRs give 4 waves"});
  expect(check({gemm, {"gemmTail", 136, 3}}), 1,
         {"FAIL gemmTail", "VGPR spills 2 -> 3", "scratch bytes 8 -> 12"});
  expect(check({gemm, {"gemmTail", 136, 2, 1}}), 1, {"SGPR spills 0 -> 1"});
  expect(check({gemm, {"gemmTail", 136, 2, 0, "gfx942", R"({"vgprSpills": null})"}}), 1,
         {"cannot know its VGPR spills"});
}

BOOST_AUTO_TEST_CASE(harmless_changes_are_notes_unless_strict) {
  const std::vector<Entry> kernels{{"gemm", 128}, {"fresh"}};
  const Outcome outcome = check(kernels, {"--json"});
  expect(outcome, 0);
  expectEqual(pick(outcome.out, {"/name", "/findings/0/kind"}),
              {"gemm grew", "fresh added", "gemmTail stale", "null stale"});
  expect(check(kernels), 0, {"registers 120 -> 128", "no kernel matches 'gemmTail'"});
  expect(check(kernels, {"--strict"}), 1);
  expect(check({gemm, {"gemmTail", 136}}), 0, {"better: VGPR spills 2 -> 0"});
}

BOOST_AUTO_TEST_CASE(limits_apply_by_target_and_pattern_and_the_last_wins) {
  expect(check({{"gemmWide", 256}}), 1, {"under the minimum of 3"});
  expect(check({{"gemmWide", 256, 0, 0, "gfx90a"}, {"other", 256}}), 0);
  expect(check({{"other", 128, 1}}, {"--max-spills", "9"}), 1, {"over the limit of 0"});
  expect(check({gemmTail}, {"--max-spills", "0"}), 0);
  // An update accepts figures, never a broken limit.
  expect(check({{"gemm", 256}}, {"--update"}), 1, {"under the minimum of 3"});
}

BOOST_AUTO_TEST_CASE(renaming_a_kernel_is_no_way_past_the_gate) {
  write("baseline.json", edited(original, R"({"maxSpills": 0},)", ""));
  expect(check({gemm, {"renamed", 128, 1}}), 1, {"not in the baseline, and has 1 spill"});
  expect(check({{"other", 128, 0, 0, "gfx90a"}}), 1, {"no limit and no baseline entry applies"});
}

BOOST_AUTO_TEST_CASE(a_new_baseline_is_sorted_with_a_line_a_kernel_and_the_worst_of_each_copy) {
  write("baseline.json", "");
  const std::vector<Entry> kernels{{"b", 136}, {"a"}, {"b", 128, 1}, {"z", 8, 0, 0, "gfx90a"}};
  expect(check(kernels, {"--update"}), 0);
  const std::string text = readFile(file);
  expectEqual(pick(text, {"/target", "/name", "/wavesPerSimd", "/numRegs", "/vgprSpills"}),
              {"gfx90a z 8 8 0", "gfx942 a 4 128 0", "gfx942 b 3 136 1"});
  BOOST_TEST(splitLines(text).size() == 6U + 3U);
  expect(check(kernels, {"--strict"}), 0);
  expect(check({kernels.rbegin(), kernels.rend()}, {"--update"}), 0);
  BOOST_TEST(readFile(file) == text);
}

BOOST_AUTO_TEST_CASE(an_update_changes_only_what_it_covers) {
  expect(check({gemm, {"gemmTail", 144, 2}}, {"--update", "--kernel", "Tail"}), 0);
  BOOST_TEST(readFile(file) == edited(original, "136", "144"));
  expect(check({}, {"--update"}), 1, {"no kernels were found"});
  BOOST_TEST(readFile(file) == edited(original, "136", "144"));
  expect(check({gemm}, {"--update"}), 0, {"removed 1 stale one"});
  BOOST_TEST(!contains(readFile(file), "accepted"));
}

BOOST_AUTO_TEST_CASE(edits_by_hand_are_understood_and_kept) {
  write("baseline.json",
        "\xEF\xBB\xBF{\r\n\"kernels\": [\r\n"
        "{\"name\": \"z]//\\\"\", \"target\": \"gfx90a\"}, // about z\r\n"
        "{\"name\": \"a\", /* inside a */ \"target\": \"gfx90a\", \"wavesPerSimd\": 4,},\r\n"
        "// at the end\r\n], \"schemaVersion\": 1}");
  const Entry z{"z]//\"", 8, 9, 0, "gfx90a"};
  expect(check({z, {"a", 136, 0, 0, "gfx90a:xnack-"}}), 1, {"FAIL a [gfx90a:xnack-]", "1 failure"});
  const std::vector<Entry> kernels{z, {"a", 128, 0, 0, "gfx90a:xnack-"}};
  expect(check(kernels, {"--update"}), 0);
  expect({0, readFile(file), ""}, 0,
         {"// about z\r\n    {\"target\": \"gfx90a\", \"name\": \"z]",
          "/* inside a */\r\n    {\"target\": \"gfx90a:xnack-\"", "// at the end\r\n"});
  expect(check(kernels, {"--strict"}), 0);
}

BOOST_AUTO_TEST_CASE(a_file_of_only_limits_gains_its_kernels) {
  for (const std::string ending : {"}", ",\n}\n", " // why\n}", " /* why */ } // end"}) {
    write("baseline.json", R"({"schemaVersion": 1, "limits": [{"maxRegs": 128}])" + ending);
    expect(check({gemm}, {"--strict"}), 0);
    expect(check({gemm}, {"--update"}), 0);
    expect(check({{"gemm", 136}}), 1, {"over the limit of 128", "4 -> 3"});
  }
}

BOOST_AUTO_TEST_CASE(a_mistake_is_named_and_the_file_left_alone) {
  const std::vector<Words> mistakes{
      {"\"minWaves\"", "\"minWave\"", "did you mean \"minWaves\""},
      {"\"limits\"", "\"limit\"", "did you mean \"limits\""},
      {"\"wavesPerSimd\": 4", "\"waves\": 4", "entry 1 of \"kernels\" (\"gemm\")"},
      {"\"minWaves\": 3", "\"minWaves\": \"3\"", "not a whole number"},
      {"\"minWaves\": 3", "\"minWaves\": 3, \"minWaves\": 1", "twice"},
      {"{\"maxSpills\": 0}", "{}", "sets no limit"},
      {"\"name\": \"gemmTail\"", "\"name\": \"gemm\"", "repeats"},
      {"// Tuned", "<<<<<<< HEAD", "line 10"},
      {"\"schemaVersion\": 1", "\"schemaVersion\": 2", "update hipgauge"}};
  for (const Words& mistake : mistakes) {
    const std::string text = edited(original, mistake[0], mistake[1]);
    write("baseline.json", text);
    expect(check({gemm}, {"--update"}), 2, {file, mistake[2]});
    BOOST_TEST(readFile(file) == text);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
