// The `compile` and `remarks` subcommands.
#include <filesystem>

#include "cli/fixtures.hpp"
#include "remarks/compilers.hpp"

namespace hipgauge::test {
namespace {

namespace fs = std::filesystem;

struct Workplace : TempDir {
  const std::string usage = *this / "kernels.hsaco.resource_usage.json";

  [[nodiscard]] Outcome compile(Words command, const Words& flags = {}) const {
    command.insert(command.begin(), "--");
    command.insert(command.begin(), flags.begin(), flags.end());
    command.insert(command.begin(), "compile");
    return runCli(command, {{}, {}, path()});
  }

  [[nodiscard]] static Words sample(Words flags) {
    flags.insert(flags.end(),
                 {"--offload-arch=gfx90a", "-Wall", remarkSource, "-o", "kernels.hsaco"});
    return deviceCompile(HIPGAUGE_CLANG, flags);
  }
};

const Words figures{"/name",       "/target",  "/numRegs", "/localSizeBytes", "/sharedSizeBytes",
                    "/vgprSpills", "/numSgprs"};

BOOST_FIXTURE_TEST_SUITE(compile, Workplace)

BOOST_AUTO_TEST_CASE(the_output_is_the_compilers_and_the_usage_is_the_binarys) {
  const Words command = sample({"--offload-arch=gfx1030"});
  const Outcome plain = run(command, {{}, {}, path()});
  const Outcome wrapped = compile(command);
  BOOST_TEST((wrapped.status == 0 && wrapped.out.empty()));
  BOOST_TEST(wrapped.err == plain.err);
  Words fields = figures;
  fields.insert(fields.end(), {"/maxThreadsPerBlock", "/allocatedVgprs", "/waveSize"});
  expectEqual(pick(readFile(usage), fields),
              pick(runCli({"inspect", *this / "kernels.hsaco", "--json"}).out, fields));
  expect(runCli({"check", usage, "--max-spills", "0"}), 1,
         {"FAIL spills [gfx90a] in " + std::string(remarkSource) + ":"});
}

BOOST_AUTO_TEST_CASE(a_failure_keeps_its_output_and_leaves_no_stale_usage) {
  usageFile(*this, "kernels.hsaco.resource_usage.json", {{"old"}});
  const Words command = sample({"-DBROKEN_IN_BACK_END"});
  const Outcome wrapped = compile(command);
  expect(wrapped, 1, {"error: invalid instruction"});
  BOOST_TEST(wrapped.err == run(command, {{}, {}, path()}).err);
  BOOST_TEST(!fs::exists(usage));
}

BOOST_AUTO_TEST_CASE(any_program_keeps_its_status_streams_and_arguments) {
  const std::string notes = write("notes.txt", "not a usage file");
  const Outcome outcome =
      compile({"sh", "-c", R"(printf '%s|' "$@"; printf 'no newline' >&2; exit 42)", "sh", "a b",
               "$HOME", "", "--"},
              {"--usage", notes});
  BOOST_TEST(outcome.status == 42);
  BOOST_TEST(outcome.out == "a b|$HOME||--|");
  BOOST_TEST(outcome.err == "no newline");
  BOOST_TEST(readFile(notes) == "not a usage file");
  BOOST_TEST(
      compile({"sh", "-c", "head -c 300000 /dev/zero; head -c 300000 /dev/zero >&2"}).err.size() ==
      300000U);
  expect(compile({"sh", "-c", "kill -KILL $$"}), 128 + 9, {"signal 9"});
  expect(compile({"no-such-compiler"}), 2, {"no-such-compiler: cannot run"});
  expect(compile({}), 2, {"name the compiler"});
  expect(compile(sample({}), {"--usage", "./kernels.hsaco"}), 2, {"would overwrite"});
  expect(compile({"true", "-c", "k.hip"}, {"--usage", "./k.o"}), 2, {"would replace"});
}

BOOST_AUTO_TEST_CASE(with_no_binary_the_remarks_give_what_they_can) {
  expect(compile(sample({"-S"}), {"--usage", "listing.json"}), 0);
  Words discarded = sample({"-S"});
  discarded.insert(discarded.end(), {"-o", "/dev/null"});
  expect(compile(discarded, {"--usage", "asm.json"}), 0);
  const std::string stored = readFile(*this / "asm.json");
  expect(compile(sample({})), 0);
  expectEqual(pick(stored, figures), pick(readFile(usage), figures));
  expectEqual(pick(stored, {"/maxThreadsPerBlock"}), Words(5, "null"));
  expectEqual(pick(readFile(*this / "listing.json"), {"/maxThreadsPerBlock"}),
              pick(readFile(usage), {"/maxThreadsPerBlock"}));

  expect(compile(sample({"-c", "-fgpu-rdc"}), {"--usage", "asm.json"}), 0,
         {"asm.json was not written", "bitcode"});
  BOOST_TEST(!fs::exists(*this / "asm.json"));
}

BOOST_AUTO_TEST_CASE(hipcc_with_its_default_output_name) {
  write("one.hip",
        "#include <hip/hip_runtime.h>\nextern \"C\" __global__ void one(float* p) { p[0] = 1; }\n");
  const Outcome outcome = compile({HIPGAUGE_HIPCC, "--offload-arch=gfx90a", "-c", "one.hip"});
  expect(outcome, 0);
  BOOST_TEST(!contains(outcome.err, "remark"));
  expectEqual(
      pick(readFile(*this / "one.o.resource_usage.json"), {"/name", "/target", "/location"}),
      {"one gfx90a one.hip:2:1"});
}

BOOST_AUTO_TEST_CASE(a_whole_builds_other_steps_are_left_alone) {
  write("host.cpp", "int f() { return 0; }\n");
  write("start.s", "nop\n");
  for (const Words& step : {Words{HIPGAUGE_CXX, "-Werror", "-c", "host.cpp", "-ohost.o"},
                            Words{HIPGAUGE_CLANG, "-Werror", "-c", "start.s", "-o", "start.o"},
                            Words{HIPGAUGE_CLANG, "-E", "host.cpp"}}) {
    const Outcome wrapped = compile(step);
    BOOST_TEST((wrapped.status == 0 && wrapped.err.empty()), wrapped.err);
    BOOST_TEST(wrapped.out == run(step, {{}, {}, path()}).out);
  }
  BOOST_TEST(std::distance(fs::directory_iterator(path()), {}) == 4);
}

BOOST_AUTO_TEST_CASE(remarks_reads_a_log_however_it_was_saved) {
  const std::string log = run(sample({remarksOn}), {{}, {}, path()}).err;
  const Words built = pick(runCli({"inspect", *this / "kernels.hsaco", "--json"}).out, figures);
  std::string utf16 = "\xFF\xFE";
  for (const char c : log) utf16 += {c, '\0'};
  for (const std::string& bytes : {log, utf16, std::string(200'000, '\n') + log}) {
    expectEqual(
        pick(runCli({"remarks", write("build.log", bytes), "--target", "gfx90a", "--json"}).out,
             figures),
        built);
  }
  expect(runCli({"remarks"}, {log}), 0, {"void tile<1024>(float*)", "dynamic stack"});

  // With no target, the spills can still be checked, but not the registers.
  const std::string json = runCli({"remarks", "--json"}, {log}).out;
  expectEqual(pick(json, {"/target", "/numRegs", "/maxThreadsPerBlock"}),
              Words(5, "null null null"));
  expect(runCli({"check", "-", "--max-spills", "0"}, {json}), 1,
         {"FAIL spills", "FAIL calls", "2 failures"});
  expect(runCli({"check", "-", "--max-regs", "512"}, {json}), 1, {"5 failures"});
  expect(runCli({"remarks", "--target", "gfx1030"}, {log}), 0,
         {"cannot have been compiled for gfx1030"});
}

BOOST_AUTO_TEST_CASE(remarks_says_what_it_cannot_tell) {
  const std::string log = run(sample({remarksOn, "--offload-arch=gfx942"}), {{}, {}, path()}).err;
  const Outcome outcome = runCli({"remarks", "--target", "gfx90a", "--json"}, {log});
  expect(outcome, 0, {"ambiguous"});
  BOOST_TEST(pick(outcome.out, {"/target", "/numRegs", "/repeated"}).at(1) == "null null true");
  expect(runCli({"remarks"}, {"make: Nothing to be done.\n"}), 2, {"has no remarks", remarksOn});
  expect(runCli({"remarks", *this / "kernels.hsaco"}), 2, {"not a text log"});
  expect(runCli({"remarks", "--target", "mi300"}, {log}), 2, {"mi300"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
