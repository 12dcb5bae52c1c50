// An SQLite database from anyone, read through a ByteSource. SQLite opens no file and writes nothing.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "host/sys/byte_source.hpp"

struct sqlite3_stmt;

namespace wavescan::host {

/// All of these throw a Failure that names the file.
class Database {
 public:
  /// Valid during the call that receives it. Columns are numbered as they were asked for.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    /// An integer, taken modulo 2^64, or decimal text.
    [[nodiscard]] std::optional<std::uint64_t> number(int column) const;
    /// Text or a blob. Empty for NULL.
    [[nodiscard]] std::string_view text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  explicit Database(const Source& file);
  ~Database();

  /// Visits the rows of a plain table. Nothing else is ever run, so the work follows the file's size.
  void scan(const std::string& table, std::string_view columns, FunctionRef<void(const Row&)> visit);

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace wavescan::host
