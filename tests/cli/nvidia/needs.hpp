#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

namespace hipgauge::test {

/// Skips a test, and says why, unless the CMake variable `variable` has given it a `path`.
inline boost::unit_test::decorator::precondition needs(const std::string& path,
                                                       const std::string& variable) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result result(!path.empty());
    result.message() << variable << " is not set";
    return result;
  });
}

}  // namespace hipgauge::test
