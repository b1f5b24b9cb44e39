#include "output/kernel_json.hpp"

#include <cmath>

namespace hipgauge::cli {
namespace {

void writeValue(JsonWriter& json, const Metadata& value);

/// JSON's keys are strings. Any other key, which no compiler writes, shows as a number or as "".
void writeEntry(JsonWriter& json, const Metadata::Entry& entry) {
  const std::optional<std::int64_t> number = entry.key.asInteger();
  if (entry.key) json.textKey(entry.key.asString().value_or(number ? std::to_string(*number) : ""));
  writeValue(json, entry.value);
}

void writeValue(JsonWriter& json, const Metadata& value) {
  switch (value.kind()) {
    case Metadata::Kind::boolean: return json.value(value.asBool());
    case Metadata::Kind::integer:
      return value.asUnsigned() ? json.value(value.asUnsigned()) : json.value(value.asInteger());
    case Metadata::Kind::real:
      return std::isfinite(value.asReal().value_or(0)) ? json.value(value.asReal()) : json.null();
    case Metadata::Kind::string:
    case Metadata::Kind::binary: return json.value(value.asString());
    case Metadata::Kind::array: json.beginArray(); break;
    case Metadata::Kind::map: json.beginObject(); break;
    default: return json.null();
  }
  for (const Metadata::Entry& entry : value) writeEntry(json, entry);
  json.end();
}

}  // namespace

void writeKernel(JsonWriter& json, const LoadedKernel& kernel, bool hasName) {
  struct Identity {
    std::string_view file, target, name;
  };
  writeIdentity(json, Identity{kernel.file(), kernel.target(), kernel.name()}, hasName);
  writeAttributes(json, kernel.attributes(), kernel.stated());
}

void writeOrigin(JsonWriter& json, const LoadedKernel& kernel) {
  if (kernel.info() == nullptr) return json.key("origin").null();
  const KernelOrigin& origin = kernel.info()->origin();
  json.key("origin").beginObject();
  writeTextOrNull(json, "member", origin.member);
  json.member("offset", origin.offset);
  json.member("size", origin.size);
  json.member("compressed", origin.compressed);
  json.member("relocatable", origin.relocatable);
  json.member("codeObjectVersion", origin.codeObjectVersion);
  json.end();
}

void writeArguments(JsonWriter& json, const LoadedKernel& kernel) {
  if (kernel.info() == nullptr) return json.key("arguments").null();
  json.key("arguments").beginArray();
  for (const KernelArgument& argument : kernel.info()->arguments()) {
    json.beginObject();
    writeTextOrNull(json, "name", argument.name);
    writeTextOrNull(json, "typeName", argument.typeName);
    writeTextOrNull(json, "kind", argument.kind);
    writeTextOrNull(json, "addressSpace", argument.addressSpace);
    json.member("size", argument.size);
    json.member("offset", argument.offset);
    json.member("hidden", argument.hidden);
    json.end();
  }
  json.end();
}

void writeMetadata(JsonWriter& json, const LoadedKernel& kernel) {
  if (kernel.info() == nullptr) return json.key("metadata").null();
  writeValue(json.key("metadata"), kernel.info()->metadata());
}

}  // namespace hipgauge::cli
