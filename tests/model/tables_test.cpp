#include <boost/test/unit_test.hpp>
#include <hipgauge/model.hpp>

namespace hg = hipgauge;

namespace {

std::string_view deviceName(std::string_view typed) {
  const auto device = hg::findDevice(typed);
  return device ? device->name : "none";
}

std::string_view targetName(std::string_view typed) {
  const auto target = hg::findTarget(typed);
  return target ? target->name() : "none";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tables)

BOOST_AUTO_TEST_CASE(devices_match_as_people_type_them) {
  for (const char* typed :
       {"MI300X", "mi300x", "MI-300X", " mi 300 x", "AMD Instinct MI300X OAM"}) {
    BOOST_TEST(deviceName(typed) == "MI300X");
  }
  for (const char* typed : {"rx 7900 xtx", "7900XTX", "rx7900xtx", "AMD Radeon(TM) RX 7900 XTX"}) {
    BOOST_TEST(deviceName(typed) == "RX 7900 XTX");
  }
  BOOST_TEST(deviceName("rx 7900 xt") == "RX 7900 XT");
  BOOST_TEST(deviceName("AMD Radeon 780M Graphics") == "Radeon 780M");
  BOOST_TEST(deviceName("NVIDIA H100 PCIe") == "H100 PCIe");
  for (const char* typed : {"", "amd", "mi300", "7900", "mi300xx"}) {
    BOOST_TEST(deviceName(typed) == "none");
  }
  BOOST_TEST(deviceName(std::string(1000, '7')) == "none");
}

BOOST_AUTO_TEST_CASE(every_device_row_is_found_by_its_own_name) {
  for (const auto& row : hg::detail::deviceRows) BOOST_TEST(deviceName(row.name) == row.name);
}

BOOST_AUTO_TEST_CASE(target_ids_lose_their_triple_and_features) {
  BOOST_TEST(targetName("gfx90a:sramecc+:xnack-") == "gfx90a");
  BOOST_TEST(targetName("amdgcn-amd-amdhsa--gfx9-4-generic:xnack-") == "gfx9-4-generic");
  BOOST_TEST(targetName("GFX942") == "gfx942");
  BOOST_TEST(targetName("sm_90a") == "sm_90");
  for (const char* typed : {"", "gfx", "gfx9420", "gfx90", ":", "--", "s"}) {
    BOOST_TEST(targetName(typed) == "none");
  }
}

BOOST_AUTO_TEST_SUITE_END()
