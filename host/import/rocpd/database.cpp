#include "host/import/rocpd/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/joined_sources.hpp"

namespace wavescan::host {
namespace {

constexpr int largest_value = 1 << 26;
/// Reads of a page, steps of SQLite's machine and bytes of values, all counted together.
constexpr std::uint64_t work_per_byte = 32;
constexpr int steps_per_report = 1000;

}  // namespace

/// What SQLite's callbacks share.
struct DatabaseFile {
  Source source;
  std::shared_ptr<const void> held_open = source->hold_open();
  std::uint64_t work_left = work_per_byte * *source->size() + (1U << 20U);
  std::uint64_t last_offset = 0;
  std::exception_ptr caught;

  bool spend(std::uint64_t work) {
    work_left = saturating_subtract(work_left, work);
    return work_left != 0;
  }
};

namespace {

struct OpenFile : sqlite3_file {
  DatabaseFile* file;
};

DatabaseFile& file_behind(sqlite3_file* handle) { return *static_cast<OpenFile*>(handle)->file; }

int read_pages(sqlite3_file* handle, void* into, int size, sqlite3_int64 offset) noexcept {
  DatabaseFile& file = file_behind(handle);
  const MutableBytes wanted(static_cast<std::byte*>(into), static_cast<std::size_t>(size));
  file.last_offset = static_cast<std::uint64_t>(offset);
  if (!file.spend(wanted.size())) return SQLITE_IOERR_READ;
  try {
    const MutableBytes rest = wanted.subspan(file.source->read_at(file.last_offset, wanted).size());
    std::ranges::fill(rest, std::byte{});
    return rest.empty() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  } catch (...) {
    file.caught = std::current_exception();
    return SQLITE_IOERR_READ;
  }
}

// An immutable file is not locked, and has no journal.
constexpr sqlite3_io_methods read_only_methods{
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_pages,
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file* handle, sqlite3_int64* size) {
          *size = static_cast<sqlite3_int64>(*file_behind(handle).source->size());
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int* is_locked) { return *is_locked = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; },
};

sqlite3_vfs file_system_of(DatabaseFile& file, const char* name) {
  return {
      .iVersion = 1,
      .szOsFile = sizeof(OpenFile),
      .mxPathname = 64,
      .zName = name,
      .pAppData = &file,
      .xOpen =
          [](sqlite3_vfs* system, const char*, sqlite3_file* handle, int flags, int* granted) {
            handle->pMethods = nullptr;
            if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
            *static_cast<OpenFile*>(handle) = {{&read_only_methods}, static_cast<DatabaseFile*>(system->pAppData)};
            if (granted != nullptr) *granted = SQLITE_OPEN_READONLY;
            return SQLITE_OK;
          },
      .xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_READONLY; },
      .xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return *exists = 0; },
      .xFullPathname =
          [](sqlite3_vfs*, const char* path, int size, char* whole) {
            sqlite3_snprintf(size, whole, "%s", path);
            return SQLITE_OK;
          },
      .xRandomness = [](sqlite3_vfs*, int, char*) { return 0; },
      .xSleep = [](sqlite3_vfs*, int) { return 0; },
      .xCurrentTime = [](sqlite3_vfs*, double*) { return SQLITE_ERROR; },
  };
}

}  // namespace

struct Database::Connection {
  explicit Connection(const Source& source) : file{with_random_access(source)} { sqlite3_vfs_register(&system, 0); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    sqlite3_close(handle);
    sqlite3_vfs_unregister(&system);
  }

  void check(int status) const {
    if (file.caught) std::rethrow_exception(file.caught);
    if (file.work_left != 0 && (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)) return;
    const char* const cause =
        file.work_left == 0 ? "reading it takes far more steps than the limit for its size" : sqlite3_errmsg(handle);
    throw Failure(Failure::Kind::input, located(file.source->name(), {file.last_offset},
                                                std::string("the SQLite database cannot be read: ") + cause));
  }

  DatabaseFile file;
  std::string system_name = fmt::format("wavescan-{}", fmt::ptr(this));
  sqlite3_vfs system = file_system_of(file, system_name.c_str());
  sqlite3* handle = nullptr;
};

Database::Database(const Source& file) : connection_(std::make_unique<Connection>(file)) {
  Connection& own = *connection_;
  own.check(sqlite3_open_v2("input", &own.handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, own.system.zName));
  own.check(sqlite3_db_config(own.handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  // With the last, a column that is missing is an error, and not a string.
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_DQS_DML}) {
    own.check(sqlite3_db_config(own.handle, feature, 0, nullptr));
  }
  own.check(sqlite3_drop_modules(own.handle, nullptr));
  sqlite3_limit(own.handle, SQLITE_LIMIT_LENGTH, largest_value);
  sqlite3_limit(own.handle, SQLITE_LIMIT_SQL_LENGTH, 1 << 20);
  sqlite3_limit(own.handle, SQLITE_LIMIT_EXPR_DEPTH, 100);
  sqlite3_limit(own.handle, SQLITE_LIMIT_VDBE_OP, 25'000);
  sqlite3_limit(own.handle, SQLITE_LIMIT_ATTACHED, 0);
  const auto on_progress = [](void* state) {
    return static_cast<DatabaseFile*>(state)->spend(steps_per_report) ? 0 : 1;
  };
  sqlite3_progress_handler(own.handle, steps_per_report, on_progress, &own.file);
  own.check(sqlite3_exec(own.handle, "PRAGMA cell_size_check = ON", nullptr, nullptr, nullptr));
}

Database::~Database() = default;

void Database::scan(const std::string& table, std::string_view columns, FunctionRef<void(const Row&)> visit) {
  Connection& own = *connection_;
  const std::unique_ptr<char, decltype(&sqlite3_free)> query(
      sqlite3_mprintf("SELECT %s FROM \"%w\" NOT INDEXED", std::string(columns).c_str(), table.c_str()), sqlite3_free);
  if (!query) throw std::bad_alloc();
  const auto prepare = [&](const std::string& text) {
    sqlite3_stmt* made = nullptr;
    own.check(sqlite3_prepare_v2(own.handle, text.c_str(), -1, &made, nullptr));
    return std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>(made, sqlite3_finalize);
  };
  // A generated column could compute anything, and no hook of SQLite's sees that.
  const auto program = prepare(std::string("EXPLAIN ") + query.get());
  while (sqlite3_step(program.get()) == SQLITE_ROW) {
    const std::string_view step = Row(program.get()).text(1);
    if (step == "PureFunc" || step == "Function" || step == "Concat") refuse("a column of " + table + " is computed");
  }
  const auto statement = prepare(query.get());
  const int count = sqlite3_column_count(statement.get());
  for (;;) {
    const int status = sqlite3_step(statement.get());
    own.check(status);
    if (status != SQLITE_ROW) return;
    for (int column = 0; column < count; ++column) {
      if (sqlite3_column_type(statement.get(), column) >= SQLITE_TEXT)
        own.file.spend(static_cast<std::uint64_t>(sqlite3_column_bytes(statement.get(), column)));
    }
    visit(Row(statement.get()));
  }
}

void Database::refuse(std::string_view cause) const {
  throw Failure(Failure::Kind::input, connection_->file.source->name() + ": " + std::string(cause));
}

std::optional<std::uint64_t> Database::Row::number(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_INTEGER)
    return wrapping_cast<std::uint64_t>(sqlite3_column_int64(statement_, column));
  std::string_view digits = text(column);
  const bool is_negative = take_prefix(digits, "-");
  const std::optional<std::uint64_t> value = parse_unsigned(digits, 10);
  return value && is_negative ? wrapping_subtract(std::uint64_t{0}, *value) : value;
}

std::string_view Database::Row::text(int column) const {
  const void* const bytes = sqlite3_column_blob(statement_, column);
  if (bytes == nullptr) return {};
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

}  // namespace wavescan::host
