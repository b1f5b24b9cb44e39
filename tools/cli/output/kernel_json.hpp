#pragma once

#include <hipgauge/binary/kernel_info.hpp>
#include <hipgauge/model/attributes.hpp>
#include <hipgauge/storage/detail/kernel_json.hpp>

#include "output/json_writer.hpp"

namespace hipgauge::cli {

using detail::forEachAttribute;
using detail::writeAttributes;
using detail::writeIdentity;
using detail::writeRecord;
using detail::writeTextOrNull;

/// Writes `file`, `target`, `name` and the attributes as members of the open object.
void writeKernel(JsonWriter& json, const KernelInfo& kernel);

/// Writes the member `origin`.
void writeOrigin(JsonWriter& json, const KernelOrigin& origin);

/// Writes the member `arguments`.
void writeArguments(JsonWriter& json, const KernelInfo& kernel);

/// Writes the member `metadata`: the kernel's whole map in the note.
void writeMetadata(JsonWriter& json, const KernelInfo& kernel);

}  // namespace hipgauge::cli
