#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <filesystem>
#include <hipgauge/storage/detail/tuning_cache.hpp>

#include "support/files.hpp"

using hipgauge::detail::TuningCache;
using hipgauge::detail::TuningEntry;
using hipgauge::detail::TuningKey;
using namespace hipgauge::test;

namespace {

TuningKey keyOf(const std::string& kernel) { return {"c0de", kernel, "GPU", "2^20 items"}; }

struct Folder {
  TempDir dir;
  std::string path = dir / "cache.json";
  std::vector<std::string> warnings;

  TuningCache open() {
    return {path, [this](const std::string& message) { warnings.push_back(message); }};
  }

  /// What a new process would find; 0 if nothing.
  std::uint64_t storedBlocks(const TuningKey& key) {
    return open().find(key).value_or(TuningEntry{}).maxBlocks;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tuning_cache, Folder)

BOOST_AUTO_TEST_CASE(every_part_of_the_key_counts) {
  path = dir / "new/folder/cache.json";
  BOOST_TEST(storedBlocks(keyOf("k")) == 0U);
  open().store(keyOf("k"), {{32, 4, 2}, 7, ""});
  BOOST_TEST((open().find(keyOf("k")).value_or(TuningEntry{}).block == hipgauge::Dim3(32, 4, 2)));
  for (const auto part :
       {&TuningKey::code, &TuningKey::kernel, &TuningKey::device, &TuningKey::work}) {
    TuningKey other = keyOf("k");
    other.*part += "2";
    BOOST_TEST(storedBlocks(other) == 0U);
  }
  BOOST_TEST(warnings.empty());
}

BOOST_AUTO_TEST_CASE(version_1_stays_readable_however_it_was_saved) {
  const std::string sample = readFile(HIPGAUGE_SOURCE_DIR "/tests/storage/tuning_cache_v1.json");
  std::string utf16 = "\xFF\xFE";
  for (const char c : sample)
    utf16 += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
  for (const std::string& text : {sample, "\xEF\xBB\xBF" + sample, utf16}) {
    writeFile(path, text);
    BOOST_TEST(storedBlocks({"5d1f0c7a93b2e648", "sum",
                             "AMD Instinct MI300X, gfx942:sramecc+:xnack-, 304 CUs",
                             "2^23 items, gridStride"}) == 1216U);
  }
  BOOST_TEST(warnings.empty());
}

BOOST_AUTO_TEST_CASE(the_file_is_parsed_again_only_when_it_has_changed) {
  for (const char* name : {"a", "b"}) open().store(keyOf(name), {64, 1, ""});
  TuningCache cache = open();
  BOOST_TEST(cache.find(keyOf("a")).has_value());

  // Spoilt in a way that only parsing would notice.
  const std::string text = readFile(path);
  const auto modified = std::filesystem::last_write_time(path);
  writeFile(path, std::string(text.size(), '?'));
  std::filesystem::last_write_time(path, modified);
  BOOST_TEST((cache.find(keyOf("b")).has_value() && !cache.find(keyOf("c"))));

  writeFile(path, text);
  open().store(keyOf("c"), {64, 1, ""});
  BOOST_TEST((cache.find(keyOf("c")).has_value() && warnings.empty()));
}

BOOST_AUTO_TEST_CASE(any_kernel_name_survives) {
  const TuningKey key = keyOf("a\"b\\\n\xFF");
  open().store(key, {64, 3, ""});
  BOOST_TEST(storedBlocks(key) == 3U);
  BOOST_TEST(warnings.empty());
}

BOOST_AUTO_TEST_CASE(eight_processes_lose_nothing) {
  std::filesystem::create_symlink("cache.json", dir / "link.json");
  open().store(keyOf("first"), {64, 1, ""});
  const auto name = [](unsigned rank, unsigned i) { return keyOf(std::to_string(100 * rank + i)); };
  std::vector<pid_t> children;
  for (unsigned rank = 0; rank < 8; ++rank) {
    children.push_back(::fork());
    if (children.back() != 0) continue;
    TuningCache cache(rank % 2 == 0 ? path : dir / "link.json",
                      [](const std::string&) { ::_exit(1); });
    for (unsigned i = 1; i <= 6; ++i) {
      if (!cache.find(name(rank, i))) cache.store(name(rank, i), {64, i, ""});
    }
    ::_exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    BOOST_TEST(::waitpid(child, &status, 0) == child);
    BOOST_TEST(status == 0);
  }
  for (unsigned rank = 0; rank < 8; ++rank) {
    for (unsigned i = 1; i <= 6; ++i) BOOST_TEST(storedBlocks(name(rank, i)) == i);
  }
  BOOST_TEST(storedBlocks(keyOf("first")) == 1U);
}

BOOST_AUTO_TEST_CASE(a_corrupt_file_is_reported_once_kept_and_replaced) {
  const std::string start = R"({"schemaVersion": 1, "tunings": [)";
  const std::string key = R"({"code": "", "kernel": "", "device": "", "work": "", "variant": "", )";
  int serial = 0;
  for (const std::string& text :
       {std::string(), start, std::string("[1]"),
        std::string(R"({"schemaVersion": 1, "kernels": []})"), start + "7]}",
        start + key + R"("block": [1, 0, 1], "maxBlocks": 0}]})",
        start + key + R"("block": [1, 1, 1], "maxBlocks": -1}]})"}) {
    warnings.clear();
    writeFile(path, text);
    TuningCache cache = open();
    BOOST_TEST(!cache.find(keyOf("k")));
    cache.store(keyOf("k"), {64, 9, ""});
    BOOST_TEST(storedBlocks(keyOf("k")) == 9U);
    BOOST_TEST_REQUIRE(warnings.size() == 1U, text);
    BOOST_TEST(contains(warnings[0], path));
    ++serial;
    BOOST_TEST(readFile(path + ".corrupt" + (serial == 1 ? "" : std::to_string(serial))) == text);
  }
}

BOOST_AUTO_TEST_CASE(a_corrupt_file_on_a_full_disk_costs_one_warning_and_leaves_nothing_behind) {
  // With room for the copy but not for the new file, and with room for neither.
  for (const rlim_t room : {rlim_t{16}, rlim_t{0}}) {
    warnings.clear();
    writeFile(path, "[1, 2");
    TuningCache cache = open();
    rlimit usual{};
    BOOST_TEST_REQUIRE(::getrlimit(RLIMIT_FSIZE, &usual) == 0);
    const rlimit full{room, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &full);
    for (const char* kernel : {"a", "b", "c"}) {
      static_cast<void>(cache.find(keyOf(kernel)));
      cache.store(keyOf(kernel), {64, 9, ""});
    }
    ::setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(std::signal(SIGXFSZ, handler));
    BOOST_TEST(warnings.size() == 1U);
    BOOST_TEST(cache.find(keyOf("a")).has_value());
    BOOST_TEST(readFile(path) == "[1, 2");
    // The file and its lock.
    BOOST_TEST(std::distance(std::filesystem::directory_iterator(dir.path()), {}) == 2);
  }
}

BOOST_AUTO_TEST_CASE(a_newer_file_is_left_alone) {
  const std::string text = R"({"schemaVersion": 2, "tunings": {}})";
  writeFile(path, text);
  TuningCache cache = open();
  cache.store(keyOf("k"), {64, 9, ""});
  BOOST_TEST(cache.find(keyOf("k")).has_value());
  BOOST_TEST(readFile(path) == text);
  BOOST_TEST_REQUIRE(warnings.size() == 1U);
  BOOST_TEST(contains(warnings[0], "schemaVersion 2"));
}

BOOST_AUTO_TEST_CASE(a_path_that_cannot_hold_a_cache_costs_only_a_warning) {
  BOOST_TEST_REQUIRE(::mkfifo((dir / "pipe").c_str(), 0600) == 0);
  for (const std::string& bad : {dir.path(), dir / "pipe", dir.write("file", "") + "/cache.json"}) {
    path = bad;
    warnings.clear();
    TuningCache cache = open();
    BOOST_TEST(!cache.find(keyOf("k")));
    cache.store(keyOf("k"), {64, 9, ""});
    BOOST_TEST(cache.find(keyOf("k")).has_value());
    BOOST_TEST_REQUIRE(warnings.size() == 1U, bad);
    BOOST_TEST(contains(warnings[0], "in memory only"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
