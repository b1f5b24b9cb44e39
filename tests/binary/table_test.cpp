// What a KernelTable says about its kernels, and how they are found.

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <hipgauge/binary/detail/machine_code.hpp>

#include "forge.hpp"
#include "oracle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace hipgauge::test {
namespace {

using namespace std::string_literals;
using forge::text;

std::size_t noticesOf(const KernelTable& table, Notice::Kind kind, const std::string& part) {
  std::size_t count = 0;
  for (const Notice& notice : table.notices()) {
    if (notice.kind == kind && contains(notice.message, part)) ++count;
  }
  return count;
}

BOOST_AUTO_TEST_SUITE(table)

BOOST_AUTO_TEST_CASE(arguments_have_what_the_source_declares) {
  const KernelInfo scale = KernelTable::fromFile(sample("relocatable.o")).at("scale");
  const std::vector<KernelArgument> arguments = scale.arguments();
  BOOST_TEST_REQUIRE(arguments.size() >= 3U);
  BOOST_TEST(arguments[0].name == "input");
  BOOST_TEST(arguments[0].typeName == "float*");
  BOOST_TEST(arguments[0].addressSpace == "global");
  BOOST_TEST(arguments[1].kind == "dynamic_shared_pointer");
  BOOST_TEST(arguments[2].offset == 12U);
  BOOST_TEST((scale.attributes.requiredBlock == Dim3(8, 4, 2)));

  const auto all = KernelTable::fromFile(sample("v5.co")).at("recursive").arguments();
  BOOST_TEST_REQUIRE(all.size() > 1U);
  for (const KernelArgument& argument : all) BOOST_TEST(argument.hidden == (argument.offset != 0));
}

BOOST_AUTO_TEST_CASE(modes_follow_the_compilers_flags) {
  const KernelAttributes cuMode = KernelTable::fromFile(sample("v5.co")).at("recursive").attributes;
  BOOST_TEST(!*cuMode.wgpMode);
  BOOST_TEST(*cuMode.waveSize == 64);
  BOOST_TEST(*cuMode.dynamicStack);
  const KernelAttributes usual = KernelTable::fromFile(sample("v6.co")).at("tiled").attributes;
  BOOST_TEST(*usual.wgpMode);
  BOOST_TEST(*usual.waveSize == 32);
  BOOST_TEST(!*usual.dynamicStack);
  BOOST_TEST(!KernelTable::fromFile(sample("v4.co"))[0].attributes.wgpMode.has_value());
}

BOOST_AUTO_TEST_CASE(lookup_by_any_spelling_of_the_name) {
  const KernelTable table = KernelTable::fromFile(sample("bundle.hsaco"));
  for (const char* name : {"_Z4fillIfEvPT_i", "fill<float>", "void fill<float>(float*, int)"}) {
    BOOST_TEST(table.find(name).size() == 2U);
    BOOST_TEST(table.at(name, "gfx90a").target == "gfx90a:xnack-");
    BOOST_TEST(table.at(name, "gfx1100").name == "_Z4fillIfEvPT_i");
  }
  BOOST_TEST(table.find("tiled", "gfx90a:xnack+").empty());
  const auto at = [&table](const char* name, const char* target) {
    return [=] { static_cast<void>(table.at(name, target)); };
  };
  checkError(at("tiled", ""), ErrorCode::ambiguousKernel, "gfx1100");
  checkError(at("tiled", "gfx942"), ErrorCode::kernelNotFound, "built for gfx1100 and gfx90a");
  checkError(at("tilde", ""), ErrorCode::kernelNotFound, "did you mean tiled");
  checkError(at("tiled", "mi300x"), ErrorCode::invalidArgument, "mi300x");
}

BOOST_AUTO_TEST_CASE(short_names_are_those_of_a_module) {
  const KernelTable table = KernelTable::fromFile(sample("bundle.hsaco"), {"gfx1100"});
  BOOST_TEST(table.find("fill").size() == 2U);  // for float and _Float16
  BOOST_TEST(table.at("fill< float >").name == "_Z4fillIfEvPT_i");
  checkError([&] { static_cast<void>(table.at("fill")); }, ErrorCode::ambiguousKernel,
             "fill<_Float16>");
  checkError([&] { static_cast<void>(table.at("a\x1b[2J")); }, ErrorCode::kernelNotFound,
             "bundle.hsaco: no kernel named 'a\\x1b[2J'");
}

BOOST_AUTO_TEST_CASE(machine_code_is_what_llvm_finds_in_the_text_section) {
  const TempDir folder;
  for (const char* name : {"bundle.hsaco", "compressed-v3.hsaco", "plain-then-compressed.so"}) {
    const KernelInfo kernel = KernelTable::fromFile(sample(name)).at("tiled", "gfx1100");
    const detail::MachineCode code(kernel);
    const std::string object = folder.write("object", code.codeObject().text());
    runOrThrow({llvmTool("llvm-objcopy"), "--dump-section=.text=" + folder / "text", object});
    const detail::Bytes instructions = code.function(kernel.name).instructions;
    BOOST_TEST(contains(readFile(folder / "text"), instructions.text()));
    BOOST_TEST(instructions.u32(instructions.size() - 4) == 0xbfb00000);  // s_endpgm
  }
}

BOOST_AUTO_TEST_CASE(machine_code_is_refused_once_its_file_has_changed) {
  const TempDir folder;
  std::string bytes = readFile(sample("v5.co"));
  const KernelInfo kernel = KernelTable::fromFile(folder.write("k.co", bytes)).at("tiled");
  bytes[bytes.find(".vgpr_count") + 11] ^= 1;
  folder.write("k.co", bytes);
  checkError([&] { detail::MachineCode{kernel}; }, ErrorCode::io, "k.co: the file has changed");
  checkError([&] { detail::MachineCode{readBytes(bytes)[0]}; }, ErrorCode::unsupported, "<image>");
}

BOOST_AUTO_TEST_CASE(one_name_in_several_code_objects) {
  const std::string file = readFile(sample("plain-then-compressed.so"));
  const KernelTable table = readBytes(file, {"gfx1100"});
  const std::vector<KernelInfo> both = table.find("local");
  BOOST_TEST_REQUIRE(both.size() == 2U);
  BOOST_TEST(file.substr(both[0].origin().offset, 4) == "\177ELF");
  BOOST_TEST(file.substr(both[1].origin().offset, 4) == "CCOB");
  BOOST_TEST(both[1].origin().compressed);
  BOOST_TEST(both[1].attributes.sharedSizeBytes == 64U);
  checkError([&] { static_cast<void>(table.at("local")); }, ErrorCode::ambiguousKernel, "offset");
  // Both translation units instantiate this one, identically.
  BOOST_TEST(table.at("fill<float>").origin().offset == both[0].origin().offset);
}

BOOST_AUTO_TEST_CASE(the_target_filter_keeps_code_that_runs_there) {
  const auto count = [](const char* name, const char* target) {
    return KernelTable::fromFile(sample(name), {target}).size();
  };
  for (const char* name : {"bundle.hsaco", "compressed-v3.hsaco"}) {
    BOOST_TEST(count(name, "") == 12U);
    BOOST_TEST(count(name, "GFX90A") == 6U);
    BOOST_TEST(count(name, "gfx1100") == 6U);
    BOOST_TEST(count(name, "gfx90a:sramecc+:xnack-") == 6U);
    const KernelTable none = KernelTable::fromFile(sample(name), {"gfx90a:xnack+"});
    BOOST_TEST(none.empty());
    BOOST_TEST(none.targets().size() == 2U);
    BOOST_TEST(noticesOf(none, Notice::Kind::noKernels, "gfx90a:xnack-") == 1U);
  }
  BOOST_TEST(count("v6.co", "gfx1151") == 6U);
  BOOST_TEST(count("v6.co", "gfx1030") == 0U);
}

BOOST_AUTO_TEST_CASE(unwanted_targets_are_not_read) {
  const std::string bundle =
      forge::bundle({{"gfx900", "rubbish"}, {"gfx1030", readFile(sample("v5.co"))}});
  BOOST_TEST(readBytes(bundle, {"gfx1030"}).size() == 6U);
  checkRefused(bundle, ErrorCode::badFormat, "the entry for gfx900 is not a code object");
}

BOOST_AUTO_TEST_CASE(a_kernel_outlives_its_table_and_its_image) {
  std::string image = readFile(sample("v5.co"));
  const KernelInfo kernel = readBytes(image).at("tiled");
  image.assign(image.size(), '\0');
  BOOST_TEST(kernel.name == "tiled");
  BOOST_TEST(kernel.target == "gfx1030");
  BOOST_TEST(*kernel.metadata()[".args"][1][".size"].asInteger() == 24);
  BOOST_TEST(*kernel.noteMetadata()["amdhsa.target"].asString() == "amdgcn-amd-amdhsa--gfx1030");
}

BOOST_AUTO_TEST_CASE(threads_change_neither_the_order_nor_the_error) {
  std::string many;
  for (int i = 0; i < 40; ++i)
    many += readFile(sample(i % 2 ? "compressed-v3.hsaco" : "second.hsaco"));
  const KernelTable one = readBytes(many, {"", 1});
  const KernelTable eight = readBytes(many, {"", 8});
  BOOST_TEST_REQUIRE(eight.size() == one.size());
  for (std::size_t i = 0; i < one.size(); ++i) {
    BOOST_TEST(eight[i].origin().offset == one[i].origin().offset);
  }
  for (int i = 0; i < 16; ++i) many += forge::bundle({{"gfx90" + std::to_string(i), "rubbish"}});
  checkError([&] { readBytes(many, {"", 8}); }, ErrorCode::badFormat, "gfx900 ");
}

BOOST_AUTO_TEST_CASE(metadata_of_every_message_pack_type) {
  const std::string more = text("nil") + "\xc0" + text("small") + "\xfb" + text("wide") +
                           "\xd1\xfe\x0c" + text("huge") + "\xcf\xff\xff\xff\xff\xff\xff\xff\xff" +
                           text("float") + "\xca\x3f\xc0\0\0"s + text("double") +
                           "\xcb\xc0\x04\0\0\0\0\0\0"s + text("bytes") + "\xc4\2\0\1"s +
                           text("extension") + "\xd5\7ab" + text("list") + "\xdc\0\2\xc3\x80"s;
  const KernelInfo kernel =
      readBytes(forge::codeObject(forge::note(forge::kernel("k", 9, more))))[0];
  const Metadata map = kernel.metadata();
  BOOST_TEST(map.size() == 13U);
  BOOST_TEST((map["nil"].kind() == Metadata::Kind::null));
  BOOST_TEST(*map["small"].asInteger() == -5);
  BOOST_TEST(*map["wide"].asInteger() == -500);
  BOOST_TEST(*map["huge"].asUnsigned() == UINT64_MAX);
  BOOST_TEST(!map["huge"].asInteger().has_value());
  BOOST_TEST(*map["float"].asReal() == 1.5);
  BOOST_TEST(*map["double"].asReal() == -2.5);
  BOOST_TEST(*map["bytes"].asString() == "\0\1"s);
  BOOST_TEST(*map["extension"].asString() == "\7ab");
  BOOST_TEST(*map["list"][0].asBool());
  BOOST_TEST((map["list"][1].kind() == Metadata::Kind::map));
  BOOST_TEST(!map["list"][2]);
  BOOST_TEST(!map["absent"]["deeper"][3].asString().has_value());
  BOOST_TEST(!kernel.attributes.allocatedVgprs.has_value());
}

BOOST_AUTO_TEST_CASE(a_processor_newer_than_the_table_is_named_by_its_note) {
  const std::string note = "\x82" + text("amdhsa.target") + text("amdgcn-amd-amdhsa--gfx1400") +
                           forge::note(forge::kernel("k")).substr(1);
  const KernelInfo kernel = readBytes(forge::codeObject(note, 0x2f0))[0];
  BOOST_TEST(kernel.target == "gfx1400:xnack-");
  BOOST_TEST(kernel.attributes.numRegs == 7);
}

BOOST_AUTO_TEST_CASE(a_code_object_with_no_kernels_says_so) {
  for (const std::string& object :
       {forge::codeObject(forge::note("", 0)), readFile(sample("no-note.o"))}) {
    BOOST_TEST(noticesOf(readBytes(object), Notice::Kind::noKernels, "gfx942") == 1U);
  }
}

BOOST_AUTO_TEST_CASE(one_bad_file_in_a_directory_hides_nothing) {
  const TempDir folder;
  const std::string good = readFile(sample("v5.co"));
  folder.write("a-cut", good.substr(0, 1000));
  folder.write("deep/er/misnamed.txt", good);
  folder.write("empty.hsaco", "");
  folder.write("notes.txt", "not a binary");
  std::filesystem::create_symlink("deep/er/misnamed.txt", folder / "alias");
  std::filesystem::create_symlink(sample("v4.co"), folder / "outside");
  std::filesystem::create_directory_symlink(folder.path(), folder / "loop");
  const KernelTable table = KernelTable::fromFile(folder.path());
  BOOST_TEST_REQUIRE(table.size() == 12U);
  BOOST_TEST(table[0].file == folder / "deep/er/misnamed.txt");
  BOOST_TEST(table.notices().size() == 3U);
  BOOST_TEST(noticesOf(table, Notice::Kind::badFile, "a-cut: offset") == 1U);
  BOOST_TEST(noticesOf(table, Notice::Kind::badFile, "empty.hsaco") == 1U);
  BOOST_TEST(noticesOf(table, Notice::Kind::skippedFiles, "notes.txt") == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(names)

void checkAgainstCxxfilt(const KernelTable& table) {
  std::string mangled;
  std::vector<std::string> ours;
  for (const KernelInfo& kernel : table) {
    mangled.append(kernel.name) += '\n';
    ours.push_back(demangle(kernel.name));
    BOOST_TEST(ours.back().substr(0, 2) != "_Z");
    BOOST_TEST(contains(ours.back(), detail::plainName(kernel.name)));
  }
  BOOST_TEST(ours == splitLines(runOrThrow({llvmTool("llvm-cxxfilt")}, {mangled})),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(demangled_as_llvm_does) {
  checkAgainstCxxfilt(KernelTable::fromFile(sample("names.co")));
  checkAgainstCxxfilt(KernelTable::fromFile(sample("new-driver-linked.so")));
  checkAgainstCxxfilt(KernelTable::fromFile(HIPGAUGE_ROCRAND, {"gfx1030"}));
#ifdef HIPGAUGE_ROCSPARSE
  checkAgainstCxxfilt(KernelTable::fromFile(HIPGAUGE_ROCSPARSE, {"gfx1030"}));
#endif
  BOOST_TEST(demangle("_Z1kPDF16_") == "k(_Float16*)");
  BOOST_TEST(demangle("_Z1kPDF16b") == "k(std::bfloat16_t*)");
  BOOST_TEST(detail::plainName("_ZN4blas4gemmIfEEvPT_") == "blas::gemm<float>");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_demangled_is_left_alone) {
  std::string doubling = "_Z1k1pIiiE";  // Each type holds the one before it twice.
  for (const char last : "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"s) {
    doubling += "S_IS"s + last + "_S" + last + "_E";
  }
  for (const std::string& name : {""s, "i"s, "saxpy"s, "_Z"s, "_Z9k"s, "_Z1kS5_"s, doubling,
                                  "_Z1k" + std::string(100000, 'P') + 'i'}) {
    BOOST_TEST(demangle(name) == name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hipgauge::test
