// Truncated, corrupt and oversized input is refused with the file, the offset and the cause.

#include <boost/test/unit_test.hpp>
#include <hipgauge/binary/detail/bytes.hpp>

#include "forge.hpp"
#include "oracle.hpp"
#include "support/files.hpp"

namespace hipgauge::test {
namespace {

using namespace std::string_literals;
using forge::Method;
using forge::patched;
using forge::text;

std::string withKey(const std::string& key, const std::string& value) {
  return forge::codeObject(forge::note(forge::kernel("k", 1, text(key) + value)));
}

BOOST_AUTO_TEST_SUITE(bad_input)

BOOST_AUTO_TEST_CASE(empty_foreign_and_missing) {
  checkRefused("", ErrorCode::badFormat, "empty");
  checkRefused("hello, world\n", ErrorCode::badFormat, "not a code object");
  checkRefused(readFile(sample("host-only.o")), ErrorCode::badFormat, "no GPU code");
  checkRefused("!<arch>\n", ErrorCode::badFormat, "no GPU code");
  checkRefused(forge::bundle({}), ErrorCode::badFormat, "no GPU code");
  checkError([] { static_cast<void>(KernelTable::fromFile(sample("absent"))); }, ErrorCode::io,
             "absent: cannot read: No such file");
}

BOOST_AUTO_TEST_CASE(no_truncation_goes_unnoticed) {
  for (const char* name : {"v5.co", "relocatable.o", "bundle.hsaco", "compressed-v2.hsaco",
                           "compressed-v3.hsaco", "first.o", "stripped.so", "offload.o"}) {
    const std::string whole = readFile(sample(name));
    for (std::size_t cut = 1; cut <= whole.size(); cut += cut / 8 + 1) {
      checkRefused(whole.substr(0, whole.size() - cut), ErrorCode::badFormat, "");
      checkRefused(whole.substr(0, cut - 1), ErrorCode::badFormat, "");
    }
  }
  const std::string archive = readFile(sample("bsd.a"));
  checkRefused(archive.substr(0, archive.size() - 100), ErrorCode::badFormat, "archive member");
}

BOOST_AUTO_TEST_CASE(the_offset_is_that_of_the_fault) {
  const std::string object = withKey(".language", "\xc1");
  const std::string file = forge::archive(forge::bundle({{"gfx942", object}}));
  checkRefused(file, ErrorCode::badFormat,
               "member inner: offset " + detail::hexOffset(file.rfind('\xc1')) + ": corrupt");
}

BOOST_AUTO_TEST_CASE(corrupt_metadata) {
  checkRefused(withKey(".sgpr_count", text("many")), ErrorCode::badFormat, ".sgpr_count");
  checkRefused(withKey(".vgpr_spill_count", "\xff"), ErrorCode::badFormat, "not a count");
  checkRefused(withKey(".agpr_count", "\xce\xff\xff\xff\xff"), ErrorCode::badFormat, "not a count");
  checkRefused(withKey(".reqd_workgroup_size", "\x91\1"), ErrorCode::badFormat, "three sizes");
  checkRefused(withKey("x", "\xdb\x7f\xff\xff\xff"), ErrorCode::badFormat, "past the end");
  checkRefused(withKey("x", "\xdd\xff\xff\xff\xff"), ErrorCode::badFormat, "past the end");
  checkRefused(forge::codeObject(forge::note("\x80")), ErrorCode::badFormat, "no name");
  checkRefused(forge::codeObject(forge::note("\x81" + text(".name") + text("k"))),
               ErrorCode::badFormat, "resources of kernel k");
}

BOOST_AUTO_TEST_CASE(kernels_without_a_note_are_not_overlooked) {
  std::string object = readFile(sample("handwritten.co"));
  object[object.find("AMDGPU")] = '?';
  checkRefused(object, ErrorCode::badFormat, "has kernels but no metadata note");
}

BOOST_AUTO_TEST_CASE(corrupt_bundles) {
  const std::string object = readFile(sample("v5.co"));
  const std::string bundle = forge::bundle({{"gfx1030", object}, {"gfx1030", object}});
  checkRefused(patched(bundle, 40, object.size() + 1, 8), ErrorCode::badFormat, "overlap");
  checkRefused(patched(bundle, 40, UINT64_MAX, 8), ErrorCode::badFormat, "overlap");
  checkRefused(bundle + "junk", ErrorCode::badFormat, "expected an offload bundle");

  for (const Method method : {Method::zlib, Method::zstd}) {
    const std::string packed = forge::compressed(bundle, 3, method);
    checkRefused(patched(packed, 16, bundle.size() + 1, 8), ErrorCode::badFormat, "shorter");
    checkRefused(patched(packed, 16, bundle.size() - 1, 8), ErrorCode::badFormat, "past its end");
    checkRefused(patched(packed, 32, 0, 8), ErrorCode::badFormat, "corrupt z");
    checkRefused(patched(packed, 4, 4, 2), ErrorCode::unsupported, "version 4");
    checkRefused(patched(packed, 6, 9, 2), ErrorCode::badFormat, "method 9");
    checkRefused(forge::compressed(bundle, 1, method).substr(0, 900), ErrorCode::badFormat,
                 "truncated");
  }
}

BOOST_AUTO_TEST_CASE(limits) {
  constexpr ErrorCode tooMuch = ErrorCode::limitExceeded;
  const std::string object = readFile(sample("v5.co"));
  const std::string bundle = forge::bundle({{"gfx1030", object}});
  const std::string packed = forge::compressed(bundle, 3, Method::zstd);
  checkRefused(patched(packed, 16, 1ULL << 40U, 8), tooMuch, "decompressed size");
  const std::string large = patched(packed, 16, 200U << 20U, 8);
  checkRefused(large + large, tooMuch, "decompressed size");
  checkRefused(patched(bundle, 24, 1ULL << 60U, 8), tooMuch, "bundle entries");
  checkRefused(patched(bundle, 48, 1000, 8), tooMuch, "entry's id");
  checkRefused(withKey("x", std::string(100000, '\x91')), tooMuch, "nesting");
  checkRefused(withKey(".args", "\xdd\0\1\0\1"s + std::string(65537, '\x80')), tooMuch,
               "arguments");
  checkRefused(forge::codeObject("\x81" + text("amdhsa.kernels") + "\xdd\x7f\xff\xff\xff"), tooMuch,
               "number of kernels");

  std::string nested = object;
  for (int depth = 0; depth < 8; ++depth) nested = forge::archive(nested);
  BOOST_TEST(readBytes(nested).size() == 6U);
  checkRefused(forge::archive(nested), tooMuch, "nesting of containers");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
