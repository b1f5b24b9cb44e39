#define BOOST_TEST_MODULE hipgauge
#include <boost/test/unit_test.hpp>
