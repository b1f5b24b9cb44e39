#include <fmt/core.h>

#include <istream>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "trace/process_records.hpp"
#include "trace/recording.hpp"
#include "trace/trace_file.hpp"

// rocprofv3's JSON: {"rocprofiler-sdk-tool": [PROCESS, ...]}. It runs to gigabytes, so it is read
// as a stream, one record at a time.
namespace hipgauge::cli {
namespace {

using Json = nlohmann::json;

/// The numbers and strings of one record, by paths such as "dispatch_info.grid_size.x".
struct Record {
  std::unordered_map<std::string, std::uint64_t> numbers;
  std::unordered_map<std::string, std::string> texts;

  [[nodiscard]] Recorded number(const std::string& path) const {
    const auto found = numbers.find(path);
    return found != numbers.end() ? Recorded(found->second) : std::nullopt;
  }
};

bool isWanted(std::string_view list) {
  return list == "agents" || list == "kernel_symbols" || list == "kernel_dispatch";
}

void addRecord(ProcessRecords& process, std::string_view list, Record& record) {
  if (list == "agents") {
    process.gpus[record.number("id.handle")] = {record.texts["name"], record.texts["product_name"],
                                                record.number("cu_count")};
  } else if (list == "kernel_symbols") {
    process.kernels[record.number("kernel_id")] = {record.texts["kernel_name"],
                                                   record.number("arch_vgpr_count"),
                                                   record.number("accum_vgpr_count"),
                                                   record.number("sgpr_count"),
                                                   std::nullopt,
                                                   record.number("group_segment_size")};
  } else {
    ProcessRecords::Dispatch dispatch;
    std::size_t next = 0;
    for (const char* field : {"kernel_id", "agent_id.handle", "grid_size.x", "grid_size.y",
                              "grid_size.z", "workgroup_size.x", "workgroup_size.y",
                              "workgroup_size.z", "group_segment_size", "private_segment_size"}) {
      dispatch[next++] = record.number(std::string("dispatch_info.") + field);
    }
    process.dispatches[dispatch].add(record.number("start_timestamp"),
                                     record.number("end_timestamp"));
  }
}

class Reader : public Json::json_sax_t {
 public:
  explicit Reader(Recording& recording) : recording_(recording) {}

  [[nodiscard]] bool isRocprofv3() const { return isRocprofv3_; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*negative*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }

  bool number_unsigned(number_unsigned_t value) override {
    if (recordDepth_ != 0) record_.numbers[path()] = value;
    return true;
  }

  bool string(string_t& value) override {
    if (recordDepth_ != 0) record_.texts[path()] = value;
    return true;
  }

  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

  bool start_object(std::size_t /*size*/) override {
    constexpr std::size_t deepest = 64;
    if (keys_.size() == deepest) failTrace(recording_.file, "its JSON is nested too deeply");
    const bool isListed = keys_.size() == processDepth ||
                          (keys_.size() == processDepth + 1 && keys_[1] == "buffer_records");
    if (recordDepth_ == 0 && isListed && isWanted(keys_.back())) recordDepth_ = keys_.size();
    keys_.emplace_back();
    return true;
  }

  bool key(string_t& name) override {
    keys_.back() = name;
    isRocprofv3_ = isRocprofv3_ || (keys_.size() == 1 && name == "rocprofiler-sdk-tool");
    return true;
  }

  bool end_object() override {
    keys_.pop_back();
    if (recordDepth_ != 0 && keys_.size() == recordDepth_) {
      addRecord(process_, keys_.back(), record_);
      record_.numbers.clear();
      record_.texts.clear();
      recordDepth_ = 0;
    } else if (keys_.size() == processDepth - 1) {
      std::exchange(process_, {}).addTo(recording_);
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    failTrace(recording_.file,
              fmt::format("its JSON is damaged or cut short at byte {}", position));
  }

 private:
  /// The objects that are open inside a process: the document, and the process.
  static constexpr std::size_t processDepth = 2;

  [[nodiscard]] std::string path() const {
    std::string joined = keys_[recordDepth_];
    for (std::size_t i = recordDepth_ + 1; i < keys_.size(); ++i)
      joined.append(".").append(keys_[i]);
    return joined;
  }

  Recording& recording_;
  ProcessRecords process_;
  Record record_;
  std::vector<std::string> keys_;  ///< The current key of each open object.
  std::size_t recordDepth_ = 0;    ///< The objects around the open record, or 0 outside one.
  bool isRocprofv3_ = false;
};

}  // namespace

Recording readJsonTrace(TraceFile& file) {
  Recording recording{file.name()};
  Reader reader(recording);
  std::istream stream(&file);
  Json::sax_parse(stream, &reader);
  if (!reader.isRocprofv3()) {
    failTrace(file.name(),
              "this JSON is not rocprofv3's results.json; record with 'rocprofv3 --kernel-trace'");
  }
  return recording;
}

}  // namespace hipgauge::cli
