// The simulated system as a whole: its lock, its clock and its extensions.
#include <sys/mman.h>

#include <chrono>
#include <cstdio>

#include "simhsa.hpp"

namespace simhsa {
namespace {

// Attributes newer than the oldest HSA headers that we build with.
constexpr int svmSupported = 0x201;
constexpr int svmAccessibleByDefault = 0x202;
constexpr int virtualMemoryApiSupported = 0x205;

hsa_status_t queryHostAddress(const void* deviceAddress, const void** hostAddress) {
  *hostAddress = deviceAddress;
  return success;
}

}  // namespace

Lock lockState() { return Lock(immortal<std::mutex>()); }

std::condition_variable& signalsChanged() { return immortal<std::condition_variable>(); }

std::uint64_t nanoseconds() {
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(time.count());
}

char* mapPages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

hsa_status_t unanswered(const char* kind, int attribute) {
  std::fprintf(stderr, "simhsa: no answer for %s attribute %#x\n", kind,
               static_cast<unsigned>(attribute));
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

extern "C" {

hsa_status_t hsa_shut_down() { return success; }

// The simulated system has no events. The label keeps this apart from newer headers' declaration.
hsa_status_t ignoreEventHandler() asm("hsa_amd_register_system_event_handler");
hsa_status_t ignoreEventHandler() { return success; }

hsa_status_t hsa_status_string(hsa_status_t /*status*/, const char** text) {
  *text = "error in the simulated HSA runtime";
  return success;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  switch (static_cast<int>(attribute)) {
    case HSA_SYSTEM_INFO_TIMESTAMP: return answer(value, nanoseconds());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer<std::uint64_t>(value, 1'000'000'000);
    case svmSupported:
    case svmAccessibleByDefault:
    case virtualMemoryApiSupported: return answer(value, false);
    default: return unanswered("system", static_cast<int>(attribute));
  }
}

hsa_status_t hsa_system_get_major_extension_table(std::uint16_t extension, std::uint16_t /*major*/,
                                                  std::size_t tableBytes, void* table) {
  if (extension != HSA_EXTENSION_AMD_LOADER) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  // HIP calls only the first entry of the loader's table.
  std::memset(table, 0, tableBytes);
  return answer(table, &queryHostAddress);
}

}  // extern "C"
}  // namespace simhsa
