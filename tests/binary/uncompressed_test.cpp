// A build without zstd and zlib says what to turn on. Its own program, since the macros must agree
// across one.
#undef HIPGAUGE_WITH_ZSTD
#undef HIPGAUGE_WITH_ZLIB

#include <boost/test/unit_test.hpp>
#include <hipgauge/binary/detail/containers/inflate.hpp>

#include "support/files.hpp"

BOOST_AUTO_TEST_SUITE(uncompressed)

BOOST_AUTO_TEST_CASE(the_error_names_the_macro) {
  for (const unsigned method : {0U, 1U}) {
    const auto namesMacro = [method](const hipgauge::Error& error) {
      return hipgauge::test::contains(error.what(),
                                      method == 0 ? "HIPGAUGE_WITH_ZLIB" : "HIPGAUGE_WITH_ZSTD");
    };
    BOOST_CHECK_EXCEPTION(static_cast<void>(hipgauge::detail::makeInflater(method, {})),
                          hipgauge::Error, namesMacro);
  }
}

BOOST_AUTO_TEST_SUITE_END()
