#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <hipgauge/detail/printable.hpp>
#include <hipgauge/remarks/parser.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gate/check.hpp"
#include "input/read_binary.hpp"
#include "process/compiler_command.hpp"
#include "process/job_pool.hpp"
#include "sweep/key_error.hpp"
#include "sweep/sweep_selection.hpp"

namespace hipgauge::detail {

struct SweepOptions {
  std::string root;
  Command launcher;
  std::string compiler = "hipcc";
  Command arguments;
  std::vector<std::string> targets;
  std::size_t jobs = 1;
  int timeoutSeconds = 300;
  Limits limits;
};

enum class InstanceState { ok, failed, timedOut, rejected };

inline const char* toString(InstanceState state) {
  constexpr std::array<const char*, 4> names{"ok", "failed", "timedOut", "rejected"};
  return names.at(static_cast<std::size_t>(state));
}

struct InstanceResult {
  Instance instance;
  InstanceState state = InstanceState::ok;
  double seconds = 0;
  std::string keyError = {};  ///< The same for instances that fail for one reason.
  std::string output = {};    ///< The compiler's; kept only while the instance is being reported.
  std::optional<std::vector<KernelRecord>> kernels = {};  ///< None if there is no object to read.
  CheckReport check = {};
};

/// A folder for objects and logs, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder()
      : path_((std::filesystem::temp_directory_path() / "hipgauge-sweep-XXXXXX").string()) {
    if (::mkdtemp(path_.data()) == nullptr) throw fileError(path_, "create", errno);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string file(std::size_t index, const char* extension) const {
    return path_ + "/" + std::to_string(index) + extension;
  }

 private:
  std::string path_;
};

/// The user's arguments come after our defaults, so they win.
inline Command sweepCommand(const SweepOptions& options, const Instance& instance,
                            const std::string& object) {
  Command command = options.launcher;
  command.insert(command.end(), {options.compiler, "-O3"});
  if (!hasFlagLike(options.arguments, {"-x"})) command.insert(command.end(), {"-x", "hip"});
  for (const std::string& target : options.targets) command.push_back("--offload-arch=" + target);
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());
  const bool looksLikeFlag = hasPrefix(options.root, "-") || hasPrefix(options.root, "@");
  const std::filesystem::path source =
      std::filesystem::path((looksLikeFlag ? "./" : "") + options.root) / instance.relativePath();
  command.insert(command.end(), {"-c", source.string(), "-o", object});
  return command;
}

/// The start of a compiler's log, less any remarks.
inline std::string readCompilerOutput(const std::string& path) {
  constexpr std::size_t longest = 1U << 20U;
  std::string text(longest, '\0');
  const OwnedStream log(std::fopen(path.c_str(), "rb"));
  text.resize(log ? std::fread(text.data(), 1, text.size(), log.get()) : 0);
  return parseRemarks(text).output;
}

/// Reads a compiled instance's kernels, and holds them to the limits.
inline void judgeObject(InstanceResult& result, const std::string& object, const Limits& limits) {
  std::string unreadable;
  try {
    KernelsRead read;
    readBinary(object, read);
    for (KernelRecord& kernel : read.kernels) kernel.usage.file = result.instance.relativePath();
    result.kernels = std::move(read.kernels);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    unreadable = message.substr(hasPrefix(message, object + ": ") ? object.size() + 2 : 0);
  }
  if (!limits.any()) return;
  if (!result.kernels) {
    result.state = InstanceState::rejected;
    result.keyError = "cannot know the object's resources: " + unreadable;
    return;
  }
  result.check = Checker::run(*result.kernels, {}, {limits, {}, false});
  if (result.check.passed()) return;
  result.state = InstanceState::rejected;
  const Finding& first = result.check.entries.at(0).findings.at(0);
  result.keyError =
      first.kind == FindingKind::overLimit ? "past the limit on " + first.figure : first.message;
}

inline InstanceResult judgeInstance(const Instance& instance, const JobPool::Finished& job,
                                    const ScratchFolder& scratch, const SweepOptions& options) {
  const std::string object = scratch.file(job.id, ".o");
  const std::string log = scratch.file(job.id, ".log");
  InstanceResult result{instance, InstanceState::ok, job.elapsed.count(), "",
                        readCompilerOutput(log)};
  if (job.timedOut) {
    result.state = InstanceState::timedOut;
    result.keyError = "timed out after " + std::to_string(options.timeoutSeconds) + " s";
  } else if (job.termination.exitCode != 0) {
    result.state = InstanceState::failed;
    result.keyError = keyError(result.output, job.termination);
  } else {
    judgeObject(result, object, options.limits);
  }
  std::error_code ignored;
  std::filesystem::remove(object, ignored);
  std::filesystem::remove(log, ignored);
  return result;
}

struct SweepResult {
  std::vector<InstanceResult> instances;  ///< In the order given.
  int interruptedBy = 0;                  ///< A signal, if one ended the sweep early.
};

/// Compiles each instance on its own. `onDone` is told of each as it ends, with its command.
inline SweepResult runSweep(
    const std::vector<Instance>& instances, const SweepOptions& options,
    const std::function<void(const InstanceResult&, const Command&)>& onDone) {
  const InterruptGuard guard;
  const ScratchFolder scratch;
  JobPool pool{JobPool::Seconds(options.timeoutSeconds)};
  const auto commandFor = [&](std::size_t index) {
    return sweepCommand(options, instances[index], scratch.file(index, ".o"));
  };
  SweepResult sweep{std::vector<InstanceResult>(instances.size())};
  for (std::size_t next = 0; next < instances.size() || pool.size() > 0;) {
    for (; next < instances.size() && pool.size() < options.jobs; ++next) {
      pool.start(next, commandFor(next), scratch.file(next, ".log"));
    }
    const std::optional<JobPool::Finished> job = pool.wait();
    if (!job) return {{}, InterruptGuard::pending()};
    InstanceResult& result = sweep.instances[job->id];
    result = judgeInstance(instances[job->id], *job, scratch, options);
    onDone(result, commandFor(job->id));
    result.output = std::string();
  }
  return sweep;
}

/// A path a line and nothing else, so that the lists of several shards can be concatenated.
inline std::string blacklistOf(const std::vector<InstanceResult>& results) {
  std::string text;
  for (const InstanceResult& result : results) {
    if (result.state != InstanceState::ok) text += printable(result.instance.relativePath()) + "\n";
  }
  return text;
}

}  // namespace hipgauge::detail
