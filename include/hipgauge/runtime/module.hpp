#pragma once

#include <cstddef>
#include <hipgauge/binary/detail/kernel_names.hpp>
#include <hipgauge/binary/detail/mapped_file.hpp>
#include <hipgauge/error.hpp>
#include <hipgauge/runtime/detail/hip.hpp>
#include <hipgauge/runtime/detail/loaded_object.hpp>
#include <hipgauge/runtime/device.hpp>
#include <hipgauge/runtime/kernel.hpp>
#include <hipgauge/runtime/untyped_kernel.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hipgauge {

/// GPU code, loaded on one device. Copies share it, and it stays loaded while any copy, or any of
/// its kernels, lives. Safe to share among threads, and to keep in a static.
///
///     auto module = hipgauge::Module::fromFile("saxpy.hsaco");
///     auto saxpy = module.kernel<float, const float*, float*, int>("saxpy");
class Module {
 public:
  /// Loads the code in a file that suits `device` best. On AMD the file is a code object, a bundle
  /// (compressed or not), or a library, executable, object or archive that holds them; on NVIDIA a
  /// cubin, a fatbin or PTX. It is checked first, so that a bad one is an `Error` and not a crash.
  [[nodiscard]] static Module fromFile(const std::string& path, Device device = Device::current()) {
    return {detail::MappedFile(path).bytes(), detail::inputName(path), device};
  }

  /// The same from memory, which the caller may free afterwards.
  [[nodiscard]] static Module fromImage(const void* data, std::size_t size,
                                        Device device = Device::current()) {
    if (data == nullptr && size != 0) throw Error(ErrorCode::invalidArgument, "<image> is null");
    return {detail::Bytes(data, size), "<image>", device};
  }

  // Moving copies, so that no module is ever empty.
  Module(const Module&) = default;
  Module& operator=(const Module&) = default;

  /// The kernel called `name`, checked against `Args...`. The name is as in the binary, or as C++
  /// spells it: `blas::gemm<float>`. Parameters may be added, and namespaces and template arguments
  /// left out, as long as one kernel is meant.
  template <class... Args>
  [[nodiscard]] Kernel<Args...> kernel(std::string_view name) const {
    return Kernel<Args...>(untypedKernel(name));
  }

  /// The same, for a caller that learns the argument types only at run time.
  [[nodiscard]] UntypedKernel untypedKernel(std::string_view name) const {
    const Contents& contents = *contents_;
    if (!contents.symbols) return resolve(contents.objects[0], std::string(name), std::nullopt);
    const std::size_t found = detail::findSymbol(name, *contents.symbols, contents.file);
    std::size_t index = found;
    for (const Object& object : contents.objects) {
      if (index < object->kernels().size()) {
        return resolve(object, (*contents.symbols)[found], object->kernels()[index]);
      }
      index -= object->kernels().size();
    }
    return resolve(contents.objects[0], (*contents.symbols)[found], std::nullopt);
  }

  /// The name of each kernel, as in the binary. On NVIDIA this needs a driver of CUDA 12.4 or
  /// later.
  [[nodiscard]] std::vector<std::string> kernelNames() const {
    if (const auto& symbols = contents_->symbols) return *symbols;
    throw Error(ErrorCode::unsupported,
                contents_->file + ": listing kernels needs a driver of CUDA 12.4 or later");
  }

  [[nodiscard]] Device device() const noexcept { return contents_->device; }

  /// One, unless the file was linked from several sources.
  [[nodiscard]] std::size_t codeObjectCount() const noexcept { return contents_->objects.size(); }

  /// HIP's handle of a code object, as for `hipModuleGetGlobal`. It is still this module's.
  [[nodiscard]] hipModule_t nativeHandle(std::size_t codeObject = 0) const {
    if (codeObject < codeObjectCount()) return contents_->objects[codeObject]->handle();
    throw Error(ErrorCode::invalidArgument, contents_->file + ": there is no code object " +
                                                detail::grouped(codeObject) + ", since it has " +
                                                detail::grouped(codeObjectCount()));
  }

 private:
  using Object = std::shared_ptr<const detail::LoadedObject>;

  struct Contents {
    Device device;
    std::string file;
    std::vector<Object> objects;
    std::optional<std::vector<std::string>> symbols;  // Of each object in turn.
  };

  Module(const detail::Bytes& image, const std::string& file, Device device) {
    Contents contents{device, file, {}, std::vector<std::string>()};
    for (detail::LoadableCode& code : detail::codeFor(factsOf(device), image, file)) {
      contents.objects.push_back(
          std::make_shared<const detail::LoadedObject>(std::move(code), device, file));
      const auto names = contents.objects.back()->symbols();
      if (!names) contents.symbols.reset();
      if (!names || !contents.symbols) continue;
      contents.symbols->insert(contents.symbols->end(), names->begin(), names->end());
    }
    static_cast<void>(contents.objects[0]->handle());  // If HIP refuses the code, say so now.
    contents_ = std::make_shared<const Contents>(std::move(contents));
  }

  [[nodiscard]] UntypedKernel resolve(const Object& object, const std::string& symbol,
                                      std::optional<KernelInfo> info) const {
    const detail::DeviceScope scope(device().ordinal());
    detail::NativeFunction function;
    const hipError_t status =
        hipModuleGetFunction(&function.handle, object->handle(), symbol.c_str());
    if (!detail::succeeded(status)) {
      const std::string quoted = "'" + detail::printable(symbol) + "'";
      if (status != hipErrorNotFound)
        detail::failHip(status, contents_->file + ": finding " + quoted);
      throw Error(ErrorCode::kernelNotFound,
                  contents_->file + ": HIP finds no kernel named " + quoted,
                  static_cast<int>(status));
    }
    return UntypedKernel(
        {function, device(), symbol, function.attributes(), std::move(info), object});
  }

  std::shared_ptr<const Contents> contents_;
};

}  // namespace hipgauge
