#pragma once

#include <hipgauge/tuning/impl/tuner.hpp>
