#include "output/occupancy_json.hpp"

#include <hipgauge/model/enum_names.hpp>

namespace hipgauge::cli {
namespace {

template <class Enum>
std::optional<const char*> unlessNone(Enum value) {
  return value == Enum::none ? std::nullopt : std::optional(toString(value));
}

}  // namespace

void writeOccupancy(JsonWriter& json, const Occupancy& occupancy) {
  json.member("blocks", occupancy.blocks);
  json.member("unit", toString(occupancy.unit));
  json.member("waves", occupancy.waves);
  json.member("wavesPerSimd", occupancy.wavesPerSimd);
  json.member("fraction", occupancy.fraction);
  json.key("limiters").beginArray();
  for (const Limiter limiter : detail::allLimiters) {
    if (occupancy.limiters.contains(limiter)) json.value(toString(limiter));
  }
  json.end();
  json.key("blocksBy").beginObject();
  for (const Limiter limiter : detail::allLimiters) {
    json.member(toString(limiter), occupancy.blocksBy[limiter]);
  }
  json.end();
  json.member("reason", unlessNone(occupancy.reason));
  json.member("exact", occupancy.exact);
  json.member("caveat", unlessNone(occupancy.caveat));
  json.member("safeBlocks", occupancy.safeBlocks);
}

void writeAdvice(JsonWriter& json, const Advice& advice) {
  if (advice.next) {
    json.key("next").beginObject();
    json.member("fewerVgprs", advice.next->fewerVgprs);
    json.member("fewerSgprs", advice.next->fewerSgprs);
    json.member("fewerSharedBytes", advice.next->fewerSharedBytes);
    json.member("blocks", advice.next->blocks);
    json.member("wavesPerSimd", advice.next->wavesPerSimd);
    json.end();
  } else {
    json.key("next").null();
  }
  if (advice.headroom) {
    json.key("headroom").beginObject();
    json.member("vgprs", advice.headroom->vgprs);
    json.member("sgprs", advice.headroom->sgprs);
    json.member("sharedBytes", advice.headroom->sharedBytes);
    json.end();
  } else {
    json.key("headroom").null();
  }
  json.member("fullerBlock", advice.fullerBlock);
  if (!advice.spills) return json.key("spills").null();
  json.key("spills").beginObject();
  json.member("cause", toString(advice.spills->cause));
  json.member("registers", advice.spills->registers);
  json.member("smallerBound", advice.spills->smallerBound);
  json.end();
}

void writeFill(JsonWriter& json, const std::optional<Fill>& filled) {
  const auto field = [&filled](auto member) {
    return filled ? std::optional((*filled).*member) : std::nullopt;
  };
  json.member("fill", field(&Fill::fraction));
  json.member("blocksPerRound", field(&Fill::blocksPerRound));
  json.member("rounds", field(&Fill::rounds));
  json.member("tail", field(&Fill::tail));
}

}  // namespace hipgauge::cli
