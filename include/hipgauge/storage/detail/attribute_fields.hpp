#pragma once

#include <hipgauge/model/detail/attribute_fields.hpp>
