// The loader: maps a code object's segments, relocates them and lists its symbols. Like the real
// one, it trusts the image, so that a bad image which gets past hipgauge is not forgiven here.
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <list>
#include <map>
#include <string_view>

#include "simhsa.hpp"

namespace simhsa {
namespace {

// Places in the 64-byte kernel descriptor.
constexpr std::size_t kernargSizeOffset = 8;
constexpr std::size_t dynamicStackByte = 57;
constexpr unsigned dynamicStackBit = 8;

struct Symbol {
  const char* address;
  std::uint32_t size;
  bool isKernel;
};

struct Executable {
  char* base = nullptr;
  std::size_t size = 0;
  std::map<std::string, Symbol> symbols;
};

using Executables = std::list<Executable>;
using Kernels = std::map<std::uint64_t, LoadedKernel>;  // By the address of the descriptor.

template <class T>
T readEntry(const char* table, std::size_t index = 0) {
  T entry{};
  std::memcpy(&entry, table + (index * sizeof(T)), sizeof(T));
  return entry;
}

bool mapSegments(Executable& executable, const char* image) {
  const auto header = readEntry<Elf64_Ehdr>(image);
  std::vector<Elf64_Phdr> segments;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = readEntry<Elf64_Phdr>(image + header.e_phoff, i);
    if (segment.p_type == PT_LOAD) {
      segments.push_back(segment);
      executable.size = std::max<std::size_t>(executable.size, segment.p_vaddr + segment.p_memsz);
    }
  }
  executable.base = mapPages(executable.size);
  if (executable.base == nullptr) {
    return false;
  }
  for (const Elf64_Phdr& segment : segments) {
    std::memcpy(executable.base + segment.p_vaddr, image + segment.p_offset, segment.p_filesz);
  }
  return true;
}

void addSymbol(Executable& executable, const std::string& name, const Elf64_Sym& entry) {
  constexpr std::string_view suffix = ".kd";
  const bool isKernel =
      name.size() > suffix.size() && name.substr(name.size() - suffix.size()) == suffix;
  const char* address = executable.base + entry.st_value;
  executable.symbols[name] = {address, static_cast<std::uint32_t>(entry.st_size), isKernel};
  if (isKernel) {
    const auto kernargBytes = readEntry<std::uint32_t>(address + kernargSizeOffset);
    immortal<Kernels>()[handleOf(address)] = {name, kernargBytes};
  }
}

void addSymbols(Executable& executable, const char* image) {
  const auto header = readEntry<Elf64_Ehdr>(image);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const auto table = readEntry<Elf64_Shdr>(image + header.e_shoff, i);
    if (table.sh_type != SHT_DYNSYM) {
      continue;
    }
    const char* names =
        image + readEntry<Elf64_Shdr>(image + header.e_shoff, table.sh_link).sh_offset;
    for (std::size_t j = 0; j < table.sh_size / sizeof(Elf64_Sym); ++j) {
      const auto entry = readEntry<Elf64_Sym>(image + table.sh_offset, j);
      if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_shndx != SHN_UNDEF) {
        addSymbol(executable, names + entry.st_name, entry);
      }
    }
  }
}

// Nothing runs, so only the place that each one writes to matters.
void applyRelocations(const Executable& executable, const char* image) {
  const auto header = readEntry<Elf64_Ehdr>(image);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const auto table = readEntry<Elf64_Shdr>(image + header.e_shoff, i);
    if (table.sh_type != SHT_RELA || table.sh_info != 0) {
      continue;
    }
    const char* symbols =
        image + readEntry<Elf64_Shdr>(image + header.e_shoff, table.sh_link).sh_offset;
    for (std::size_t j = 0; j < table.sh_size / sizeof(Elf64_Rela); ++j) {
      const auto entry = readEntry<Elf64_Rela>(image + table.sh_offset, j);
      const auto symbol = readEntry<Elf64_Sym>(symbols, ELF64_R_SYM(entry.r_info));
      std::memcpy(executable.base + entry.r_offset, &symbol.st_value, sizeof(std::uint32_t));
    }
  }
}

}  // namespace

LoadedKernel kernelAt(std::uint64_t kernelObject) { return immortal<Kernels>().at(kernelObject); }

extern "C" {

// For the tests, to find leaks.
std::size_t hsa_sim_executable_count() {
  const Lock lock = lockState();
  return immortal<Executables>().size();
}

// A reader's handle is the image's address.
hsa_status_t hsa_code_object_reader_create_from_memory(const void* image, std::size_t /*size*/,
                                                       hsa_code_object_reader_t* reader) {
  reader->handle = handleOf(image);
  return success;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t /*reader*/) { return success; }

hsa_status_t hsa_executable_create_alt(hsa_profile_t /*profile*/,
                                       hsa_default_float_rounding_mode_t /*rounding*/,
                                       const char* /*options*/, hsa_executable_t* executable) {
  const Lock lock = lockState();
  executable->handle = handleOf(&immortal<Executables>().emplace_back());
  return success;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable,
                                                   hsa_agent_t /*agent*/,
                                                   hsa_code_object_reader_t reader,
                                                   const char* /*options*/,
                                                   hsa_loaded_code_object_t* /*loaded*/) {
  const char* image = &objectOf<const char>(reader);
  const auto header = readEntry<Elf64_Ehdr>(image);
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU ||
      header.e_type != ET_DYN) {
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  }
  const Lock lock = lockState();
  if (!mapSegments(objectOf<Executable>(executable), image)) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  applyRelocations(objectOf<Executable>(executable), image);
  addSymbols(objectOf<Executable>(executable), image);
  return success;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t /*executable*/, const char* /*options*/) {
  return success;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  const Lock lock = lockState();
  const Executable& executable = objectOf<Executable>(handle);
  for (const auto& [name, symbol] : executable.symbols) {
    immortal<Kernels>().erase(handleOf(symbol.address));
  }
  if (executable.base != nullptr) {
    munmap(executable.base, executable.size);
  }
  immortal<Executables>().remove_if([&](const Executable& other) { return &other == &executable; });
  return success;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* name,
                                               const hsa_agent_t* /*agent*/,
                                               hsa_executable_symbol_t* symbol) {
  const auto& symbols = objectOf<Executable>(executable).symbols;
  const auto found = symbols.find(name);
  if (found == symbols.end()) {
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  }
  symbol->handle = handleOf(&found->second);
  return success;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void*),
                                            void* data) {
  for (const auto& [name, symbol] : objectOf<Executable>(executable).symbols) {
    if (const auto status = visit(executable, {handleOf(&symbol)}, data); status != success) {
      return status;
    }
  }
  return success;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void* value) {
  const Symbol& symbol = objectOf<Symbol>(handle);
  switch (static_cast<int>(attribute)) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer(value, symbol.isKernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
      return answer(value, handleOf(symbol.address));
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer(value, symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: return answer(value, false);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return answer(value,
                    symbol.isKernel && (readEntry<std::uint8_t>(symbol.address, dynamicStackByte) &
                                        dynamicStackBit) != 0);
    default: return unanswered("symbol", static_cast<int>(attribute));
  }
}

}  // extern "C"
}  // namespace simhsa
