// The agents: one CPU, and the GPUs that SIMHSA_GPUS names.
#include <array>
#include <cstdlib>
#include <list>
#include <map>
#include <sstream>

#include "simhsa.hpp"

namespace simhsa {
namespace {

// Attributes newer than the oldest HSA headers that we build with.
constexpr int cooperativeComputeUnitCount = 0xA014;
constexpr int memoryAvailable = 0xA015;
constexpr int timestampFrequency = 0xA016;
constexpr int sdmaEngineCount = 0xA10A;
constexpr int chipletCount = 0xA111;
constexpr int memoryProperties = 0xA114;
constexpr int scratchLimit = 0xA116;

constexpr std::uint32_t fineGrained = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr std::uint32_t coarseGrained = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr std::uint32_t holdsKernargs = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;

std::list<Agent>& agents() { return immortal<std::list<Agent>>(); }

// Those of an MI210, an MI300X, an MI355X, an RX 6900 XT, an RX 7900 XTX and an RX 9070 XT.
std::uint32_t computeUnitsOf(const std::string& processor) {
  const std::map<std::string, std::uint32_t> known{{"gfx90a", 104}, {"gfx942", 304},
                                                   {"gfx950", 256}, {"gfx1030", 80},
                                                   {"gfx1100", 96}, {"gfx1201", 64}};
  const auto found = known.find(processor);
  return found == known.end() ? 60 : found->second;
}

void addCpu() {
  Agent& cpu = agents().emplace_back();
  cpu.processor = "cpu";
  cpu.computeUnits = 2;
  for (const std::uint32_t flags : {fineGrained, fineGrained | holdsKernargs, coarseGrained}) {
    cpu.pools.push_back({&cpu, HSA_AMD_SEGMENT_GLOBAL, flags, memoryBytes});
  }
}

void addGpu(const std::string& targetId) {
  const auto node = static_cast<std::uint32_t>(agents().size());
  const bool rdna = targetId.rfind("gfx1", 0) == 0;
  Agent& gpu = agents().emplace_back();
  gpu.isGpu = true;
  gpu.node = node;
  gpu.processor = targetId.substr(0, targetId.find(':'));
  gpu.isaName = "amdgcn-amd-amdhsa--" + targetId;
  gpu.waveSize = rdna ? 32 : 64;
  gpu.simdsPerComputeUnit = rdna ? 2 : 4;
  gpu.computeUnits = computeUnitsOf(gpu.processor);
  const std::size_t ldsBytes = gpu.processor == "gfx950" ? 163'840 : 65'536;
  gpu.pools = {{&gpu, HSA_AMD_SEGMENT_GLOBAL, coarseGrained, memoryBytes},
               {&gpu, HSA_AMD_SEGMENT_GROUP, 0, ldsBytes}};
}

hsa_status_t answerNumber(void* out, std::uint32_t number) { return answer(out, number); }

hsa_status_t answerAmdAttribute(const Agent& agent, int attribute, void* value) {
  switch (attribute) {
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answerText(value, "Simulated " + agent.processor);
    case HSA_AMD_AGENT_INFO_UUID:
      return answerText(value, "GPU-" + std::to_string(1'000'000'000'000'000U + agent.node));
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case cooperativeComputeUnitCount: return answerNumber(value, agent.computeUnits);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return answerNumber(value, agent.simdsPerComputeUnit);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return answerNumber(value, 32);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return answerNumber(value, 64);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return answerNumber(value, 1700);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return answerNumber(value, 4096);
    case HSA_AMD_AGENT_INFO_BDFID: return answerNumber(value, agent.node << 8U);
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answerNumber(value, agent.node);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION: return answerNumber(value, 0);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer(value, agent.waveSize == 64);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return answer(value, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: {
      auto& registers = immortal<std::array<std::uint32_t, 2>>();
      return answer(value, hsa_amd_hdp_flush_t{&registers.front(), &registers.back()});
    }
    case memoryAvailable: return answer<std::uint64_t>(value, memoryBytes);
    case timestampFrequency: return answer<std::uint64_t>(value, 100'000'000);
    case chipletCount: return answerNumber(value, 1);
    case sdmaEngineCount: return answerNumber(value, 2);
    case scratchLimit:
    case memoryProperties: return answer<std::uint64_t>(value, 0);
    default: return unanswered("agent", attribute);
  }
}

}  // namespace

extern "C" {

hsa_status_t hsa_init() {
  const Lock lock = lockState();
  if (agents().empty()) {
    addCpu();
    const char* wanted = std::getenv("SIMHSA_GPUS");
    std::istringstream targetIds(wanted != nullptr ? wanted : "gfx90a:sramecc+:xnack-");
    for (std::string targetId; std::getline(targetIds, targetId, ',');) {
      addGpu(targetId);
    }
  }
  return success;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*), void* data) {
  for (const Agent& agent : agents()) {
    if (const hsa_status_t status = visit({handleOf(&agent)}, data); status != success) {
      return status;
    }
  }
  return success;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void* value) {
  const Agent& agent = objectOf<Agent>(handle);
  switch (static_cast<int>(attribute)) {
    case HSA_AGENT_INFO_NAME: return answerText(value, agent.processor);
    case HSA_AGENT_INFO_DEVICE:
      return answerNumber(value, agent.isGpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_PROFILE: return answerNumber(value, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return answerNumber(value, agent.waveSize);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return answerNumber(value, 1024);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return answer(value, std::array<std::uint16_t, 3>{1024, 1024, 1024});
    case HSA_AGENT_INFO_CACHE_SIZE:
      return answer(value, std::array<std::uint32_t, 4>{16384, 8U << 20U, 0, 0});
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return answerNumber(value, 131072);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return answer<std::uint16_t>(value, 1);
    case HSA_AGENT_INFO_EXTENSIONS: return answer(value, std::array<std::uint8_t, 128>{});
    default: return answerAmdAttribute(agent, static_cast<int>(attribute), value);
  }
}

// A GPU has one ISA, which shares its handle.
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void*),
                                    void* data) {
  return visit({agent.handle}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  const std::string& name = objectOf<Agent>(isa).isaName;
  switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH:
      return answerNumber(value, static_cast<std::uint32_t>(name.size() + 1));
    case HSA_ISA_INFO_NAME: return answerText(value, name);
    default: return unanswered("ISA", static_cast<int>(attribute));
  }
}

}  // extern "C"
}  // namespace simhsa
