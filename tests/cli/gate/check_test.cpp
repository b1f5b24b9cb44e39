#include "cli/fixtures.hpp"

namespace hipgauge::test {
namespace {

BOOST_FIXTURE_TEST_SUITE(check, TempDir)

BOOST_AUTO_TEST_CASE(each_limit_holds_at_its_value_and_fails_one_past) {
  const std::string file =
      usageFile(*this, "a.json", {{"gemm", 136, 3, 2, "gfx942", R"({"sharedSizeBytes": 1024})"}});
  const std::vector<Words> cases{
      {"--max-regs", "136", "135", "registers 136, over the limit of 135"},
      {"--max-spills", "5", "4", "spills 5 (3 VGPRs, 2 SGPRs), over the limit of 4"},
      {"--max-vgpr-spills", "3", "2", "VGPR spills 3"},
      {"--max-scratch", "12", "11", "scratch bytes 12"},
      {"--max-shared", "1KiB", "1023", "free 1 byte of LDS"},
      {"--min-waves", "3", "4", "waves per SIMD 3, under the minimum of 4"}};
  for (const Words& limit : cases) {
    expect(runCli({"check", file, limit[0], limit[1]}), 0, {"check passed: 1 kernel"});
    expect(runCli({"check", file, limit[0], limit[2]}), 1,
           {"FAIL gemm [gfx942]", limit[3], "fix: "});
  }
}

BOOST_AUTO_TEST_CASE(the_fix_for_waves_reaches_the_limit) {
  const auto check = [&](const Entry& kernel, const char* waves) {
    return runCli({"check", usageFile(*this, "a.json", {kernel}), "--min-waves", waves});
  };
  // Five waves share 512 registers in steps of 8, and five blocks 64 KiB in steps of 512 bytes.
  const char* lds = R"({"sharedSizeBytes": 20000})";
  expect(check({"k", 168, 0, 0, "gfx942", lds}, "5"), 1,
         {"72 fewer VGPRs and 7,200 fewer bytes of LDS give 5 waves"});
  expect(check({"k", 96, 0, 0, "gfx942", R"({"sharedSizeBytes": 12800})"}, "5"), 0);
  expect(check({"k", 8}, "9"), 1, {"gfx942 holds at most 8 waves"});
  expect(
      runCli({"check", usageFile(*this, "a.json", {{"k"}}), "--min-waves", "1", "--block", "512"}),
      1, {"over the kernel's launch bound of 256"});
}

BOOST_AUTO_TEST_CASE(a_binary_and_its_json_give_one_verdict) {
  const Outcome direct = runCli({"check", sampleBinary(), "--max-spills", "0", "--json"});
  expect(direct, 1);
  expectEqual(pick(direct.out, {"/name", "/target", "/findings/0/kind"}),
              {"calls gfx1030 unknown", "spills gfx1030 overLimit", "calls gfx90a:xnack- unknown",
               "spills gfx90a:xnack- overLimit"});
  const std::string json = runCli({"inspect", sampleBinary(), "--json"}).out;
  BOOST_TEST(runCli({"check", "-", "--max-spills", "0", "--json"}, {json}).out == direct.out);
  expect(runCli({"check", "-", "--max-spills", "0"}, {readFile(sampleBinary())}), 1,
         {"FAIL spills", "1,024 threads leave each 128 registers"});
}

BOOST_AUTO_TEST_CASE(filters_select_by_target_and_name) {
  const auto check = [](Words flags) {
    flags.insert(flags.begin(), {"check", sampleBinary(), "--max-spills", "0"});
    return runCli(flags);
  };
  expect(check({"--kernel", "tile<*>"}), 0, {"4 kernels"});
  expect(check({"--target", "GFX90A"}), 1, {"2 failures among 5 kernels"});
  expect(check({"--target", "gfx10*", "-k", "calls", "-k", "spills"}), 1,
         {"2 failures among 2 kernels"});
  expect(check({"--target", "gfx90a:xnack+"}), 1, {"no kernels were found"});
  expect(check({"--kernel", "misspelt"}), 2, {"matches 'misspelt'"});
}

BOOST_AUTO_TEST_CASE(what_cannot_be_known_fails) {
  const auto check = [&](const std::string& changes, const char* flag) {
    return runCli(
        {"check", usageFile(*this, "a.json", {{"k", 8, 0, 0, "gfx942", changes}}), flag, "8"});
  };
  expect(check(R"({"sgprSpills": null})", "--max-spills"), 1, {"cannot know its spills"});
  expect(check(R"({"sgprSpills": null})", "--max-vgpr-spills"), 0);
  expect(check(R"({"numRegs": null})", "--max-regs"), 1, {"cannot know its registers"});
  expect(check(R"({"maxThreadsPerBlock": null})", "--min-waves"), 1, {"cannot know its waves"});
  expect(check(R"({"target": "gfx1400"})", "--min-waves"), 1, {"does not know this target"});
  expect(check(R"({"specialMode": "splitWorkgroups"})", "--min-waves"), 1, {"voids"});
  expect(runCli({"check", sampleBinary(), "-k", "calls", "--max-scratch", "1MiB"}), 1,
         {"cannot know its scratch", "recursion"});
}

BOOST_AUTO_TEST_CASE(finding_no_kernels_fails) {
  runOrThrow(
      {HIPGAUGE_CXX, "-c", write("host.cpp", "int f() { return 0; }"), "-o", *this / "host.o"});
  for (const std::string& input : {*this / "host.o", path(), usageFile(*this, "none.json", {})}) {
    expect(runCli({"check", input, "--max-spills", "0"}), 1, {"no kernels were found"});
  }
  expect(runCli({"check", *this / "host.o", sampleBinary(), "--max-regs", "512"}), 0);
}

BOOST_AUTO_TEST_CASE(bad_input_is_no_verdict) {
  const std::string cut = write("build/cut.hsaco", readFile(sampleBinary()).substr(0, 5000));
  const std::string good = usageFile(*this, "build/resource_usage.json", {{"k"}});
  for (const std::string& input :
       {cut, *this / "build", *this / "absent", write("a.json", "{"), write("a.txt", "text")}) {
    expect(runCli({"check", good, input, "--max-spills", "0"}), 2, {input});
  }
  expect(runCli({"check", good}), 2, {"nothing to check"});
  expect(runCli({"check", good, "--max-spills", "-1"}), 2, {"--max-spills"});
  expect(runCli({"check", good, "--update"}), 2, {"--baseline"});
  expect(runCli({"check", good, "--max-spills", "0", "--baseline", ""}), 2, {"no such baseline"});
  expect(runCli({"check", good, "--max-spills", "0", "--markdown", good}), 2, {"overwrite"});
}

BOOST_AUTO_TEST_CASE(a_directory_counts_each_kernel_once) {
  write("cache/a/kernels.hsaco", readFile(sampleBinary()));
  write("cache/a/resource_usage.json", runCli({"inspect", sampleBinary(), "--json"}).out);
  usageFile(*this, "cache/b/gemm.o.resource_usage.json", {{"gemm"}});
  write("cache/compile_commands.json", "[]");
  expect(runCli({"check", *this / "cache", "--max-regs", "512"}), 0, {"11 kernels"});
}

BOOST_AUTO_TEST_CASE(names_stay_text_in_markdown_and_on_the_terminal) {
  const std::string file = usageFile(*this, "a.json", {{"a|b`c\n@team <img>\x1b[2J", 128, 1}});
  const Outcome outcome =
      runCli({"check", file, "--max-spills", "0", "--markdown", *this / "summary.md"});
  expect(outcome, 1, {"a|b`c\\x0a@team <img>\\x1b[2J"});
  const Words lines = splitLines(readFile(*this / "summary.md"));
  BOOST_TEST_REQUIRE(lines.size() == 11U);
  BOOST_TEST(lines[0] == "### hipgauge check failed: 1 failure among 1 kernel");
  BOOST_TEST(
      contains(lines[6], "| `` a\\|b`c\\x0a@team <img>\\x1b[2J `` | ` gfx942 ` | **Fails**"));
}

BOOST_AUTO_TEST_CASE(markdown_fits_a_comment_and_may_go_to_a_redirected_stream) {
  std::vector<Entry> kernels(2000, {"", 128, 1});
  for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i].name = "k" + std::to_string(i);
  const Outcome outcome = runCli({"check", usageFile(*this, "a.json", kernels), "--max-spills", "0",
                                  "--markdown", "/dev/stdout"});
  expect(outcome, 1, {"FAIL k1999 ", "### hipgauge", " more.\n"});
  BOOST_TEST(outcome.out.size() - outcome.out.find("### hipgauge") < 65536U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
