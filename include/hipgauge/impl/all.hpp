#pragma once

#include <hipgauge/impl/explain.hpp>
#include <hipgauge/impl/explain_launch.hpp>
#include <hipgauge/impl/search.hpp>
