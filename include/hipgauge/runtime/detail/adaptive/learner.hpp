#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <hipgauge/runtime/adaptive_report.hpp>
#include <hipgauge/runtime/detail/adaptive/bucket.hpp>
#include <hipgauge/runtime/detail/adaptive/call.hpp>
#include <hipgauge/runtime/detail/adaptive/stopwatch.hpp>
#include <hipgauge/runtime/detail/kernel_state.hpp>
#include <hipgauge/runtime/detail/launch.hpp>
#include <hipgauge/runtime/detail/usage_switch.hpp>
#include <mutex>
#include <string>
#include <utility>

namespace hipgauge::detail {

/// Learns the fastest launch in each size bucket of one kernel, or of one dispatcher, from the
/// application's own calls. The lock is never held over a launch, and a settled bucket needs none.
class Learner final : public Learned {
 public:
  static constexpr int mostBuckets = 256;

  Learner() = default;

  [[gnu::cold]] ~Learner() override {
    releaseEvents();
    for (std::atomic<Bucket*>& chain : chains_) {
      for (Bucket* bucket = chain.load(); bucket != nullptr;) {
        delete std::exchange(bucket, bucket->older);
      }
    }
  }

  /// Launches exactly once. The kernels' device must be current, and the stream's.
  VariantChoice launch(const AdaptiveCall& call, hipStream_t stream, void** arguments) {
    const Bucket* bucket = find(call);
    const AdaptiveState state =
        bucket != nullptr ? bucket->state.load(std::memory_order_acquire) : AdaptiveState::learning;
    if (state == AdaptiveState::learning) return learn(call, stream, arguments);
    return send(call, choiceFor(call, bucket->leader, state), stream, arguments);
  }

  [[nodiscard]] AdaptiveReport report(const AdaptiveCall& call) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const Bucket* bucket = find(call);
    AdaptiveReport report;
    report.state = bucket != nullptr                                ? bucket->state.load()
                   : adaptiveSwitch() && bucketCount_ < mostBuckets ? AdaptiveState::learning
                                                                    : AdaptiveState::off;
    const VariantChoice leader =
        choiceFor(call, bucket != nullptr ? bucket->leader : call.modelsPick(), report.state);
    report.variant = leader.variant;
    report.config = leader.config;
    if (bucket != nullptr) {
      forEachTrial(*bucket, call,
                   [&](int, const AdaptiveTrial& trial) { report.trials.push_back(trial); });
      report.explanation = bucketText(*bucket, call);
      return report;
    }
    report.explanation = report.state != AdaptiveState::off ? "no adaptive call of this size yet: "
                         : adaptiveSwitch() ? "off, since too many other size buckets came first: "
                                            : "off, by HIPGAUGE_ADAPTIVE: ";
    appendLaunch(report.explanation, call, leader.variant, leader.config);
    return report;
  }

 private:
  /// One timed call. It is free while it has no bucket.
  struct Sample {
    Stopwatch stopwatch;
    Bucket* bucket = nullptr;
    int entrant = 0;
    double scale = 1;
  };

  /// What a call is to do.
  struct Plan {
    Option option;
    AdaptiveState state = AdaptiveState::learning;
    Sample* sample = nullptr;      ///< If it is to be timed.
    const Bucket* news = nullptr;  ///< If this call is the one that ends the learning.
  };

  static constexpr int mostSamples = 16;  ///< In flight. Calls beyond that get the leader.
  static constexpr int callsBetweenPolls = 3;
  static constexpr unsigned chainBits = 6;

  static VariantChoice send(const AdaptiveCall& call, const VariantChoice& choice,
                            hipStream_t stream, void** arguments) {
    const KernelState& kernel = call.stateAt(choice.variant);
    if (hasBlocksToRun(kernel, choice.config)) {
      enqueue(kernel, choice.config, stream, arguments, nullptr, false);
    }
    return choice;
  }

  std::atomic<Bucket*>& chainOf(const AdaptiveCall& call) noexcept {
    return chains_[call.key.value() >> (64 - chainBits)];
  }

  Bucket* find(const AdaptiveCall& call) noexcept {
    Bucket* bucket = chainOf(call).load(std::memory_order_acquire);
    while (bucket != nullptr && bucket->key != call.key.value()) bucket = bucket->older;
    return bucket;
  }

  [[gnu::cold]] VariantChoice learn(const AdaptiveCall& call, hipStream_t stream,
                                    void** arguments) {
    const Option pick = call.modelsPick();
    Plan plan{pick};
    if (adaptiveSwitch() && call.launchOf(pick).grid.volume() != 0) {
      plan = planFor(call, pick, Stopwatch::suits(stream) && !isCapturing(stream));
    }
    VariantChoice choice;
    if (plan.sample == nullptr || !sendTimed(call, *plan.sample, stream, arguments, choice)) {
      choice = send(call, choiceFor(call, plan.option, plan.state), stream, arguments);
    }
    if (plan.news != nullptr) announce(call, *plan.news);
    return choice;
  }

  [[gnu::cold]] Plan planFor(const AdaptiveCall& call, const Option& pick, bool mayTime) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Plan plan{pick};
    Bucket* bucket = find(call);
    if (bucket == nullptr) {
      if (bucketCount_ == mostBuckets) return plan;
      bucket = addBucket(call);
      if (bucket->state.load() == AdaptiveState::cached) plan.news = bucket;
    }
    if (mayTime && bucket->state.load() == AdaptiveState::learning &&
        std::exchange(bucket->warm, true)) {
      // Once the last sample is in, the GPU may be idle, and events would also time the host.
      const bool drained = collect();
      bucket->leader = bucket->options[bucket->race.leader()];
      if (drained) {
        bucket->race.rest();
      } else {
        plan.sample = takeSample(call, *bucket);
      }
      if (bucket->race.isOver()) {
        bucket->state.store(bucket->race.wasAbandoned() ? AdaptiveState::off
                                                        : AdaptiveState::settled);
        plan.news = bucket;
      }
    }
    plan.option = bucket->leader;
    plan.state = bucket->state.load();
    return plan;
  }

  [[gnu::cold]] Bucket* addBucket(const AdaptiveCall& call) {
    Option known;
    AdaptiveStore* store = AdaptiveStore::current().load();
    const bool cached = store != nullptr && store->find(call, known) && call.launchOf(known).ok();
    auto* bucket = new Bucket(call, chainOf(call).load());
    if (cached) {
      bucket->leader = known;
      bucket->state.store(AdaptiveState::cached);
    }
    ordinal_ = call.stateAt(bucket->leader.variant).gpu.ordinal;
    watchForExit();
    ++bucketCount_;
    chainOf(call).store(bucket, std::memory_order_release);
    return bucket;
  }

  [[gnu::cold]] Sample* takeSample(const AdaptiveCall& call, Bucket& bucket) {
    for (Sample& sample : samples_) {
      if (sample.bucket != nullptr) continue;
      sample.entrant = bucket.nextEntrant(call);
      if (sample.entrant == Race::none) break;
      sample.bucket = &bucket;
      sample.scale = bucket.scaleOf(call);
      return &sample;
    }
    return nullptr;
  }

  /// False if nothing was launched. Whatever happens, the race hears of it.
  [[gnu::cold]] bool sendTimed(const AdaptiveCall& call, Sample& sample, hipStream_t stream,
                               void** arguments, VariantChoice& choice) {
    enum class Outcome { failed, untimed, timed } outcome = Outcome::failed;
    const auto conclude = [&] {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (outcome == Outcome::timed) {
        inFlight_[inFlightCount_++] = &sample;
        return;
      }
      Race& race = std::exchange(sample.bucket, nullptr)->race;
      outcome == Outcome::failed&& sample.entrant != 0 ? race.fail() : race.retry(sample.entrant);
    };
    try {
      const Option& option = sample.bucket->options[sample.entrant];
      choice = {option.variant, call.launchOf(option)};
      if (sample.entrant != 0) choice.config.reason = LaunchReason::trial;
      if (choice.config.ok()) {
        const RelaxedCapture relaxed;
        const PendingError pending;
        const bool started = sample.stopwatch.start(stream);
        send(call, choice, stream, arguments);
        outcome = started && sample.stopwatch.stop() ? Outcome::timed : Outcome::untimed;
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the leader is launched, or throws
    } catch (...) {
      conclude();
      throw;
    }
    conclude();
    return outcome != Outcome::failed;
  }

  /// Hands the finished samples to their races. Returns whether that took the last ones.
  [[gnu::cold]] bool collect() {
    if (inFlightCount_ == 0) return false;
    if (callsToSkip_ > 0) {
      --callsToSkip_;
      return false;
    }
    const RelaxedCapture relaxed;
    const PendingError pending;
    int kept = 0;
    for (int i = 0; i < inFlightCount_; ++i) {
      Sample& sample = *inFlight_[i];
      double time = 0;
      const bool behindAnother =
          kept != 0 && inFlight_[kept - 1]->stopwatch.stream() == sample.stopwatch.stream();
      const auto reading = behindAnother ? Stopwatch::Reading::notYet : sample.stopwatch.read(time);
      if (reading == Stopwatch::Reading::notYet) {
        inFlight_[kept++] = &sample;
        continue;
      }
      Race& race = std::exchange(sample.bucket, nullptr)->race;
      reading == Stopwatch::Reading::ready ? race.record(sample.entrant, time * sample.scale)
                                           : race.retry(sample.entrant);
    }
    inFlightCount_ = kept;
    callsToSkip_ = kept != 0 ? callsBetweenPolls : 0;
    return kept == 0;
  }

  /// After the launch, so that the GPU has work while a file is written.
  [[gnu::cold]] void announce(const AdaptiveCall& call, const Bucket& bucket) {
    AdaptiveStore* store = AdaptiveStore::current().load();
    if (store != nullptr && bucket.state.load() == AdaptiveState::settled) {
      store->keep(call, bucket.leader);
    }
    if (!usageSwitch().load()) return;
    std::string text = "hipgauge: ";
    text += call.stateAt(bucket.leader.variant).label();
    const std::lock_guard<std::mutex> lock(mutex_);
    text.append(" on device ").append(grouped(ordinal_)).append(", adaptive");
    const std::uint64_t size = call.work != nullptr ? call.amount : call.problemSize;
    if (size != 0) text.append(" at size ").append(grouped(size));
    std::fputs(text.append(": ").append(bucketText(bucket, call)).append("\n").c_str(), stderr);
  }

  [[gnu::cold]] void releaseEvents() noexcept {
    if (!samples_[0].stopwatch.holdsEvents() || processIsExiting.load()) return;
    try {
      const DeviceScope scope(ordinal_);
      const RelaxedCapture relaxed;
      for (Sample& sample : samples_) sample.stopwatch.release();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device is gone already
    }
  }

  std::atomic<Bucket*> chains_[1U << chainBits] = {};
  std::mutex mutex_;
  int bucketCount_ = 0;
  int ordinal_ = 0;
  Sample samples_[mostSamples];
  Sample* inFlight_[mostSamples] = {};  ///< The oldest first.
  int inFlightCount_ = 0;
  int callsToSkip_ = 0;
};

}  // namespace hipgauge::detail
