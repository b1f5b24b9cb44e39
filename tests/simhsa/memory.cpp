// Memory pools and copies. "Device" memory is ordinary host memory.
#include <sys/mman.h>

#include <iterator>
#include <map>

#include "simhsa.hpp"

namespace simhsa {
namespace {

// Newer than the oldest HSA headers that we build with.
constexpr int recommendedGranule = 18;

struct Allocation {
  char* base;
  std::size_t size;
  const Pool* pool;
};

using Allocations = std::map<std::uint64_t, Allocation>;  // By base address.

hsa_amd_memory_pool_access_t accessTo(const Pool& pool, const Agent& from) {
  if (pool.owner == &from) {
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  }
  return pool.owner->isGpu ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                           : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

}  // namespace

extern "C" {

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*),
                                                void* data) {
  for (const Pool& pool : objectOf<Agent>(agent).pools) {
    if (const hsa_status_t status = visit({handleOf(&pool)}, data); status != success) {
      return status;
    }
  }
  return success;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  const Pool& pool = objectOf<Pool>(handle);
  switch (static_cast<int>(attribute)) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return answer(value, pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer(value, pool.flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE: return answer(value, pool.size);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case recommendedGranule: return answer<std::size_t>(value, 4096);
    default: return unanswered("memory pool", static_cast<int>(attribute));
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agentHandle,
                                                hsa_amd_memory_pool_t poolHandle,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value) {
  const Agent& agent = objectOf<Agent>(agentHandle);
  const Pool& pool = objectOf<Pool>(poolHandle);
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) {
    return answer(value, accessTo(pool, agent));
  }
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS) {
    return answer<std::uint32_t>(value, pool.owner == &agent ? 0 : 1);
  }
  hsa_amd_memory_pool_link_info_t link{};
  link.atomic_support_32bit = true;
  link.atomic_support_64bit = true;
  link.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE;
  link.numa_distance = 20;
  return answer(value, link);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, std::size_t size,
                                          std::uint32_t /*flags*/, void** address) {
  const Pool& pool = objectOf<Pool>(handle);
  char* base = size <= pool.size ? mapPages(size) : nullptr;
  if (base == nullptr) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  const Lock lock = lockState();
  immortal<Allocations>()[handleOf(base)] = {base, size, &pool};
  *address = base;
  return success;
}

hsa_status_t hsa_amd_memory_pool_free(void* address) {
  const Lock lock = lockState();
  const auto freed = immortal<Allocations>().extract(handleOf(address));
  if (freed.empty()) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  munmap(address, freed.mapped().size);
  return success;
}

hsa_status_t hsa_amd_pointer_info(const void* address, hsa_amd_pointer_info_t* info,
                                  void* (* /*allocate*/)(std::size_t), std::uint32_t* /*count*/,
                                  hsa_agent_t** /*accessible*/) {
  const Lock lock = lockState();
  const auto& allocations = immortal<Allocations>();
  info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  const auto after = allocations.upper_bound(handleOf(address));
  if (after == allocations.begin()) {
    return success;
  }
  const auto& [start, allocation] = *std::prev(after);
  if (handleOf(address) - start < allocation.size) {
    info->type = HSA_EXT_POINTER_TYPE_HSA;
    info->agentBaseAddress = allocation.base;
    info->hostBaseAddress = allocation.base;
    info->sizeInBytes = allocation.size;
    info->agentOwner = {handleOf(allocation.pool->owner)};
  }
  return success;
}

hsa_status_t hsa_amd_agents_allow_access(std::uint32_t /*count*/, const hsa_agent_t* /*agents*/,
                                         const std::uint32_t* /*flags*/, const void* /*address*/) {
  return success;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* hostAddress, std::size_t /*size*/,
                                         hsa_agent_t* /*agents*/, int /*count*/,
                                         hsa_amd_memory_pool_t /*pool*/, std::uint32_t /*flags*/,
                                         void** agentAddress) {
  *agentAddress = hostAddress;
  return success;
}

hsa_status_t hsa_amd_memory_unlock(void* /*hostAddress*/) { return success; }

hsa_status_t hsa_memory_copy(void* to, const void* from, std::size_t size) {
  std::memmove(to, from, size);
  return success;
}

hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t /*toAgent*/, const void* from,
                                       hsa_agent_t /*fromAgent*/, std::size_t size,
                                       std::uint32_t dependencyCount,
                                       const hsa_signal_t* dependencies, hsa_signal_t done) {
  Lock lock = lockState();
  for (std::uint32_t i = 0; i < dependencyCount; ++i) {
    signalsChanged().wait(lock, [&] { return valueOf(dependencies[i]) == 0; });
  }
  std::memmove(to, from, size);
  complete(done);
  advanceQueues();
  return success;
}

// The next three are newer than the oldest HSA headers. They take their exported names from labels,
// so that they cannot clash with the declarations in newer ones.
hsa_status_t copyOnEngine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                          std::size_t size, std::uint32_t dependencyCount,
                          const hsa_signal_t* dependencies,
                          hsa_signal_t done) asm("hsa_amd_memory_async_copy_on_engine");
hsa_status_t freeCopyEngines(hsa_agent_t to, hsa_agent_t from,
                             std::uint32_t* mask) asm("hsa_amd_memory_copy_engine_status");
hsa_status_t preferredCopyEngines(hsa_agent_t to, hsa_agent_t from, std::uint32_t* mask) asm(
    "hsa_amd_memory_get_preferred_copy_engine");

hsa_status_t copyOnEngine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent,
                          std::size_t size, std::uint32_t dependencyCount,
                          const hsa_signal_t* dependencies, hsa_signal_t done) {
  return hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, size, dependencyCount,
                                   dependencies, done);
}

hsa_status_t freeCopyEngines(hsa_agent_t /*to*/, hsa_agent_t /*from*/, std::uint32_t* mask) {
  *mask = 0b11;
  return success;
}

hsa_status_t preferredCopyEngines(hsa_agent_t to, hsa_agent_t from, std::uint32_t* mask) {
  return freeCopyEngines(to, from, mask);
}

}  // extern "C"
}  // namespace simhsa
