// Loads any code object and launches one of its kernels, with argument types that are known only
// at run time, as in a JIT. It works on AMD and on NVIDIA.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <hipgauge/hipgauge.hpp>
#include <list>
#include <sstream>
#include <string>
#include <vector>

#include "../device_array.hpp"

namespace hg = hipgauge;

namespace {

constexpr const char* usage =
    R"(usage: loader [--print-resource-usage] [FILE [KERNEL ITEMS [ARGUMENT...]]]

With a file alone, lists its kernels. With no file, runs the saxpy example's kernel.
An argument is i32:N, i64:N, f32:X, f64:X, or buffer:BYTES for zeroed device memory:

  loader --print-resource-usage saxpy.hsaco saxpy 1000 f32:2 buffer:4000 buffer:4000 i32:1000
)";

template <class T>
T parse(const std::string& text) {
  std::istringstream in(text);
  T value{};
  if (!(in >> value) || !in.eof())
    throw std::invalid_argument("'" + text + "' is not a valid number");
  return value;
}

/// A kernel's arguments, laid out as a struct of them would be.
class PackedArguments {
 public:
  void add(const std::string& argument) {
    const std::string type = argument.substr(0, argument.find(':') + 1);
    const std::string value = argument.substr(type.size());
    if (type == "i32:") return append(parse<std::int32_t>(value));
    if (type == "i64:") return append(parse<std::int64_t>(value));
    if (type == "f32:") return append(parse<float>(value));
    if (type == "f64:") return append(parse<double>(value));
    if (type != "buffer:") throw std::invalid_argument("'" + argument + "' has no known type");
    append<void*>(buffers_.emplace_back(std::vector<char>(parse<std::size_t>(value))).data());
  }

  [[nodiscard]] const std::vector<char>& bytes() const { return bytes_; }

 private:
  template <class T>
  void append(T value) {
    const std::size_t offset = (bytes_.size() + alignof(T) - 1) / alignof(T) * alignof(T);
    bytes_.resize(offset + sizeof(T));
    std::memcpy(&bytes_[offset], static_cast<const void*>(&value), sizeof(T));
  }

  std::vector<char> bytes_;
  std::list<DeviceArray<char>> buffers_;
};

void launch(const hg::UntypedKernel& kernel, const hg::Work& work,
            const std::vector<std::string>& arguments) {
  PackedArguments packed;
  for (const std::string& argument : arguments) packed.add(argument);
  kernel.launchPacked(kernel.selectLaunch(work), nullptr, packed.bytes().data(),
                      packed.bytes().size());
  mustSucceed(hipDeviceSynchronize());
  std::printf("Launched %s\n", kernel.explainLaunch(work).c_str());
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word == "--print-resource-usage") {
      hg::setPrintResourceUsage(true);
    } else if (word.rfind("--", 0) == 0) {
      std::fputs(usage, word == "--help" ? stdout : stderr);
      return word == "--help" ? 0 : 2;
    } else {
      words.push_back(word);
    }
  }
  if (words.empty()) {
    words = {SAXPY_CODE_OBJECT, "saxpy", "1000", "f32:2", "buffer:4000", "buffer:4000", "i32:1000"};
  }
  if (words.size() == 2) throw std::invalid_argument("ITEMS is missing; see --help");

  const auto module = hg::Module::fromFile(words[0]);
  if (words.size() == 1) {
    for (const std::string& name : module.kernelNames()) std::puts(hg::demangle(name).c_str());
  } else {
    launch(module.untypedKernel(words[1]), hg::Work::items(parse<std::int64_t>(words[2])),
           {words.begin() + 3, words.end()});
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "loader: %s\n", error.what());
  return 2;
}
