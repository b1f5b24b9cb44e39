#include <fmt/core.h>
#include <sqlite3.h>

#include <filesystem>
#include <map>
#include <memory>

#include "trace/process_records.hpp"
#include "trace/recording.hpp"

// rocprofv3's database, called rocpd. Each process has its own tables, with its guid in their
// names and in every row.
namespace hipgauge::cli {
namespace {

class Database {
 public:
  explicit Database(const std::string& path) : path_(path) {
    sqlite3* handle = nullptr;
    // An absolute path cannot be taken for a URI.
    const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &handle,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    if (status != SQLITE_OK) fail();
  }

  [[nodiscard]] sqlite3* get() const { return handle_.get(); }

  [[noreturn]] void fail() const {
    failTrace(path_, fmt::format("cannot read it as a trace: {}", sqlite3_errmsg(get())));
  }

 private:
  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

class Query {
 public:
  Query(const Database& database, const std::string& sql) : database_(database) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
      database.fail();
    }
    statement_.reset(statement);
  }

  bool nextRow() {
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) database_.fail();
    return status == SQLITE_ROW;
  }

  [[nodiscard]] Recorded number(int column) const {
    if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
    return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
  }

  [[nodiscard]] std::string text(int column) const {
    const unsigned char* bytes = sqlite3_column_text(statement_.get(), column);
    return bytes != nullptr ? reinterpret_cast<const char*>(bytes) : "";
  }

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

/// The tables of one process.
class Process {
 public:
  Process(const Database& database, std::string suffix)
      : database_(database), suffix_(std::move(suffix)) {}

  /// The profiler's `kernels` view would join many tables for every dispatch, and in some versions
  /// it lacks the registers.
  void read(Recording& recording) const {
    ProcessRecords records{readGpus(), readKernels()};
    for (Query row(database_, dispatchesSql()); row.nextRow();) {
      ProcessRecords::Dispatch dispatch;
      int column = 0;
      for (Recorded& figure : dispatch) figure = row.number(column++);
      records.dispatches[dispatch].add(row.number(column), row.number(column + 1));
    }
    records.addTo(recording);
  }

 private:
  /// A table's name, quoted.
  [[nodiscard]] std::string table(std::string_view kind) const {
    std::string name = fmt::format("\"rocpd_{}", kind);
    for (const char c : suffix_) name.append(c == '"' ? 2 : 1, c);
    return name + '"';
  }

  [[nodiscard]] bool dispatchesHave(std::string_view column) const {
    Query row(database_, fmt::format("PRAGMA table_info({})", table("kernel_dispatch")));
    while (row.nextRow()) {
      if (row.text(1) == column) return true;
    }
    return false;
  }

  [[nodiscard]] std::string dispatchesSql() const {
    constexpr std::string_view shape =
        "d.grid_size_x, d.grid_size_y, d.grid_size_z, d.workgroup_size_x, d.workgroup_size_y, "
        "d.workgroup_size_z, d.group_segment_size, d.private_segment_size";
    if (!dispatchesHave("start_id")) {
      return fmt::format("SELECT d.kernel_id, d.agent_id, {}, d.start, d.\"end\" FROM {} d", shape,
                         table("kernel_dispatch"));
    }
    // Version 4 of the schema moves the agent and the times into tables of their own.
    return fmt::format(
        "SELECT d.kernel_id, t.agent_id, {0}, s.value, e.value FROM {1} d "
        "LEFT JOIN {2} t ON t.id = d.track_id LEFT JOIN {3} s ON s.id = d.start_id "
        "LEFT JOIN {3} e ON e.id = d.end_id",
        shape, table("kernel_dispatch"), table("track"), table("timestamp"));
  }

  [[nodiscard]] std::map<Recorded, RecordedGpu> readGpus() const {
    std::map<Recorded, RecordedGpu> gpus;
    Query row(database_,
              "SELECT id, name, product_name, CASE WHEN json_valid(extdata) "
              "THEN json_extract(extdata, '$.cu_count') END FROM " +
                  table("info_agent"));
    while (row.nextRow()) gpus[row.number(0)] = {row.text(1), row.text(2), row.number(3)};
    return gpus;
  }

  [[nodiscard]] std::map<Recorded, RecordedKernel> readKernels() const {
    std::map<Recorded, RecordedKernel> kernels;
    Query row(database_,
              "SELECT id, coalesce(nullif(kernel_name, ''), display_name), arch_vgpr_count, "
              "accum_vgpr_count, sgpr_count, group_segment_size FROM " +
                  table("info_kernel_symbol"));
    while (row.nextRow()) {
      kernels[row.number(0)] = {row.text(1),   row.number(2), row.number(3),
                                row.number(4), std::nullopt,  row.number(5)};
    }
    return kernels;
  }

  const Database& database_;
  std::string suffix_;
};

}  // namespace

Recording readDatabaseTrace(const std::string& path) {
  const Database database(path);
  Recording recording{path};
  bool isRocpd = false;
  Query tables(database,
               "SELECT substr(name, length('rocpd_kernel_dispatch') + 1) FROM sqlite_master "
               "WHERE type = 'table' AND name GLOB 'rocpd_kernel_dispatch*'");
  while (tables.nextRow()) {
    Process(database, tables.text(0)).read(recording);
    isRocpd = true;
  }
  if (!isRocpd) {
    failTrace(path,
              "this database is not rocprofv3's: it has no table rocpd_kernel_dispatch. If the "
              "older rocprof wrote it, give the results.csv beside it");
  }
  return recording;
}

}  // namespace hipgauge::cli
