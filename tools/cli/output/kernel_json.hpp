#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/storage/detail/kernel_json.hpp>

#include "input/loaded_kernel.hpp"
#include "output/json_writer.hpp"

namespace hipgauge::cli {

using detail::forEachAttribute;
using detail::writeAttributes;
using detail::writeIdentity;
using detail::writeRecord;
using detail::writeTextOrNull;

/// Writes `file`, `target`, `name` and the attributes as members of the open object.
void writeKernel(JsonWriter& json, const LoadedKernel& kernel, bool hasName = true);

// Each of these writes one member, which is null unless the kernel was read from a binary.
void writeOrigin(JsonWriter& json, const LoadedKernel& kernel);
void writeArguments(JsonWriter& json, const LoadedKernel& kernel);
/// The kernel's whole map in the note.
void writeMetadata(JsonWriter& json, const LoadedKernel& kernel);

}  // namespace hipgauge::cli
