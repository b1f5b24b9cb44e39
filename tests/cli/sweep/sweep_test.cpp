#include <algorithm>
#include <filesystem>

#include "cli/fixtures.hpp"

namespace hipgauge::test {
namespace {

constexpr const char* kernelTemplate = R"(
template <int N> __attribute__((global)) void reverse(volatile float* p) {
  static_assert(N % 2 == 0, "the size must be even");
  float held[N];
#pragma unroll
  for (int i = 0; i < N; ++i) held[i] = p[i];
#pragma unroll
  for (int i = 0; i < N; ++i) p[i] = held[N - 1 - i];
}
)";

struct Tree : TempDir {
  const std::string blacklist = *this / "blacklist.txt";

  void instance(const std::string& name, int size) const {
    write("tree/" + name, kernelTemplate + ("template __attribute__((global)) void reverse<" +
                                            std::to_string(size) + ">(volatile float*);\n"));
  }

  /// A stand-in for a compiler. Its source is $source.
  [[nodiscard]] std::string script(const std::string& body) const {
    std::string file = write(
        "cc", "#!/bin/sh\nfor word; do case $word in *.cpp) source=$word;; esac; done\n" + body);
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
    return file;
  }

  [[nodiscard]] Outcome sweep(Words flags, const Words& environment = {}) const {
    flags.insert(flags.begin(), {"sweep", "tree", "-o", blacklist});
    return runCli(flags, {{}, environment, path()});
  }

  [[nodiscard]] Outcome sweepWithClang(Words flags, const Words& environment = {}) const {
    flags.insert(flags.end(), {"--gpu-target", "gfx942", "--", HIPGAUGE_CLANG, "-nogpuinc",
                               "-nogpulib", "--cuda-device-only"});
    return sweep(flags, environment);
  }

  /// The files that these flags select, in the order of the report.
  [[nodiscard]] Words selected(Words flags) const {
    flags.insert(flags.end(), {"--json", "--compiler", "true"});
    return pick(sweep(flags).out, {"/file"}, "instances");
  }

  /// Checks that every process whose id is in the file `ids` has ended.
  void expectEnded(std::size_t count) const {
    const Words ids = splitLines(readFile(*this / "ids"));
    BOOST_TEST(ids.size() == count);
    for (const std::string& id : ids) {
      const Outcome state = run({"cat", "/proc/" + id + "/stat"});
      BOOST_TEST((state.status != 0 || contains(state.out, ") Z ")), state.out);
    }
  }
};

// It and its child ignore SIGTERM, and note their ids.
constexpr const char* stubbornCompiler = "trap '' TERM; sleep 300 & printf '%s\\n' $$ $! >> ids\n";

BOOST_FIXTURE_TEST_SUITE(sweep, Tree)

BOOST_AUTO_TEST_CASE(good_broken_hanging_and_spilling_instances) {
  instance("fwd/f32/reverse_2.cpp", 2);
  instance("fwd/f32/reverse_10.cpp", 10);
  instance("fwd/f32/reverse_3.cpp", 3);
  instance("fwd/f16/it's $(odd) 5.cpp", 5);
  instance("fwd/f16/reverse_150.cpp", 150);
  write("tree/bwd/missing.cpp", "#include \"absent.hpp\"\n");
  // Clang waits for ever for a writer to this pipe.
  runOrThrow({"mkfifo", *this / "tree/bwd/never.hpp"});
  write("tree/bwd/hang.cpp", "#include \"never.hpp\"\n");

  const Outcome outcome =
      sweepWithClang({"-j", "2", "--timeout", "8", "--max-spills", "0", "--json"});
  expect(outcome, 1);
  expectEqual(
      pick(outcome.out, {"/file", "/result", "/keyError"}, "instances"),
      {"bwd/hang.cpp timedOut timed out after 8 s",
       "bwd/missing.cpp failed 'absent.hpp' file not found",
       "fwd/f16/it's $(odd) 5.cpp failed static assertion failed: the size must be even",
       "fwd/f16/reverse_150.cpp rejected past the limit on spills", "fwd/f32/reverse_2.cpp ok null",
       "fwd/f32/reverse_3.cpp failed static assertion failed: the size must be even",
       "fwd/f32/reverse_10.cpp ok null"});
  BOOST_TEST(pick(outcome.out, {"/file", "/target", "/numRegs"}).at(0) ==
             "fwd/f16/reverse_150.cpp gfx942 128");
  expectEqual(splitLines(readFile(blacklist)),
              {"bwd/hang.cpp", "bwd/missing.cpp", "fwd/f16/it's $(odd) 5.cpp",
               "fwd/f16/reverse_150.cpp", "fwd/f32/reverse_3.cpp"});

  // With no limit, the instance that spills is fine.
  const char* const failures =
      "2 instances: static assertion failed: the size must be even\n"
      "  fwd/f16/it's $(odd) 5.cpp\n"
      "  fwd/f32/reverse_3.cpp\n";
  const char* const summary =
      "fwd/f16               2   1       1          0         0\n"
      "fwd/f32               3   2       1";
  expect(sweepWithClang({"--direction", "fwd", "-v"}), 1,
         {failures, summary, "void reverse<150>(float volatile*)", "--offload-arch=gfx942",
          "note: in instantiation of"});
}

BOOST_AUTO_TEST_CASE(hipcc_is_the_default_compiler) {
  write("tree/a_1.cpp",
        "#include <hip/hip_runtime.h>\n__global__ void fill(float* p) { *p = 1; }\n");
  const std::string folder = std::filesystem::path(HIPGAUGE_HIPCC).parent_path();
  expect(
      sweep({"--gpu-target", "gfx90a", "--max-spills", "0"}, {"PATH=" + folder + ":/usr/bin:/bin"}),
      0, {"gfx90a", "fill(float*)"});
  BOOST_TEST(readFile(blacklist).empty());
}

BOOST_AUTO_TEST_CASE(filters_and_natural_order) {
  for (const char* name : {"fwd/t10/a_1.cpp", "fwd/t2/a_11.cpp", "fwd/t2/a_1.cpp", "fwd/t2/a_2.hip",
                           "fwd_v2/t2/b1.cpp", "top_01.cpp", "fwd/t2/a_3.hpp", ".git/a_1.cpp"}) {
    write(std::string("tree/") + name, "");
  }
  std::filesystem::create_directory_symlink("..", *this / "tree/fwd/loop");
  expectEqual(selected({}), {"top_01.cpp", "fwd/t2/a_1.cpp", "fwd/t2/a_2.hip", "fwd/t2/a_11.cpp",
                             "fwd/t10/a_1.cpp", "fwd_v2/t2/b1.cpp"});
  expectEqual(selected({"--direction", "fwd/", "--max-files", "1"}),
              {"fwd/t2/a_1.cpp", "fwd/t10/a_1.cpp"});
  expectEqual(selected({"--subdir", "t2", "--max-files", "2"}),
              {"fwd/t2/a_1.cpp", "fwd/t2/a_2.hip", "fwd_v2/t2/b1.cpp"});
  expectEqual(selected({"--instance", "1"}), {"top_01.cpp", "fwd/t2/a_1.cpp", "fwd/t10/a_1.cpp"});
  expect(sweep({"--direction", "t2"}), 2, {"none of its 6 source files", "fwd/t2, fwd/t10"});
  expect(runCli({"sweep", *this / "absent"}), 2, {*this / "absent"});
  expect(sweep({"--compiler", "no-such-compiler"}), 2, {"no-such-compiler: cannot run"});
}

BOOST_AUTO_TEST_CASE(the_shards_blacklists_add_up_to_the_whole) {
  for (int i = 0; i < 7; ++i)
    write("tree/d" + std::to_string(i % 2) + "/a_" + std::to_string(i) + ".cpp", "");
  const std::string compiler =
      script("case $source in *[0345].cpp) echo 'x.cpp:1:1: error: no' >&2; exit 1; esac");
  expect(sweep({"--compiler", compiler}), 1, {"4 instances: no"});
  Words whole = splitLines(readFile(blacklist));
  std::string joined;
  for (const char* shard : {"1/3", "2/3", "3/3", "8/8"}) {
    const Outcome outcome = sweep({"--compiler", compiler, "--shard", shard});
    expect(outcome, readFile(blacklist).empty() ? 0 : 1);
    joined += readFile(blacklist);
  }
  Words parts = splitLines(joined);
  std::sort(parts.begin(), parts.end());
  std::sort(whole.begin(), whole.end());
  expectEqual(parts, whole);
  for (const char* shard : {"0/3", "4/3", "1", "1/x"})
    expect(sweep({"--shard", shard}), 2, {"from 1 to N"});
}

BOOST_AUTO_TEST_CASE(jobs_run_side_by_side) {
  write("tree/a.cpp", "");
  write("tree/b.cpp", "");
  // Each waits until the other has started.
  const std::string compiler = script(
      "touch $source.up; until [ -e tree/a.cpp.up ] && [ -e tree/b.cpp.up ]; do sleep 0.05; done");
  expect(sweep({"--compiler", compiler, "--parallel-jobs", "2", "--timeout", "60"}), 0,
         {"(unknown)"});
  expect(sweep({"--compiler", compiler, "--max-spills", "0"}), 1,
         {"cannot know the object's resources"});
}

BOOST_AUTO_TEST_CASE(a_failure_with_no_error_line_still_has_a_key) {
  write("tree/a.cpp", "");
  for (const Words& failure :
       {Words{"kill -KILL $$", "the compiler was ended by signal 9"},
        Words{"exit 3", "the compiler exited with status 3"},
        Words{"echo 'a:1:1: warning: error: no'; echo 'LLVM ERROR: out of memory'; exit 1",
              "out of memory"},
        Words{"echo \"a:1:1: error: local memory (9) exceeds limit (8) in 'k<9>'\"; exit 1",
              "local memory exceeds limit (8)"}}) {
    expectEqual(
        pick(sweep({"--compiler", script(failure[0]), "--json"}).out, {"/keyError"}, "instances"),
        {failure[1]});
  }
}

BOOST_AUTO_TEST_CASE(a_timeout_ends_the_whole_process_group) {
  write("tree/a.cpp", "");
  expect(sweep({"--compiler", script(stubbornCompiler + std::string("wait")), "--timeout", "1"}), 1,
         {"timed out after 1 s"});
  expectEnded(2);
}

BOOST_AUTO_TEST_CASE(ctrl_c_ends_every_compiler_and_keeps_the_old_blacklist) {
  for (const char* name : {"tree/a.cpp", "tree/b.cpp", "tree/c.cpp"}) write(name, "");
  write("blacklist.txt", "old\n");
  write("scratch/.keep", "");
  // Once two are running, one interrupts the sweep, which is its parent.
  const std::string compiler =
      script(stubbornCompiler + std::string("[ $(wc -l < ids) = 4 ] && kill -INT $PPID; wait"));
  expect(sweep({"--compiler", compiler, "-j", "2"}, {"TMPDIR=" + *this / "scratch"}), 128 + 2,
         {"interrupted"});
  expectEnded(4);
  BOOST_TEST(readFile(blacklist) == "old\n");
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(*this / "scratch"), {}) == 1);
}

#ifdef HIPGAUGE_CCACHE
BOOST_AUTO_TEST_CASE(a_second_sweep_comes_from_ccache_with_the_same_figures) {
  instance("a_1.cpp", 2);
  instance("a_2.cpp", 150);
  // Ccache takes no direct hit on a source that was written this second.
  const Words environment{"CCACHE_DIR=" + *this / "cache", "CCACHE_NODIRECT=1"};
  const Words flags{"--launcher", HIPGAUGE_CCACHE, "--max-spills", "0", "--json"};
  const Words fields{"/file", "/name", "/numRegs", "/vgprSpills"};
  const Outcome first = sweepWithClang(flags, environment);
  const Outcome second = sweepWithClang(flags, environment);
  expectEqual(pick(second.out, {"/result"}, "instances"), {"ok", "rejected"});
  expectEqual(pick(second.out, fields), pick(first.out, fields));
  expect(run({HIPGAUGE_CCACHE, "--print-stats"}, {{}, environment}), 0,
         {"\ncache_miss\t2\n", "preprocessed_cache_hit\t2\n"});
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
