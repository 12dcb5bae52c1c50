// Shows what explain_dump finds: as a table, as JSON, or as rocprofiler-sdk's log lines.
#pragma once

#include "cli/rows.hpp"
#include "core/packet/dump.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::cli {

class PacketPrinter final : public DumpListener {
 public:
  struct Style {
    bool json = false;
    bool one_line = false;
    bool traces_only = false;
  };

  /// `files` has the name of each source: the dump, and then the mapped files.
  PacketPrinter(host::Output& output, Style style, std::vector<std::string> files, const DumpOptions& options,
                Memory& memory);

  /// Prints all that comes before a failure too. Returns whether the dump is free of errors.
  bool print(Bytes dump, DumpKind kind);

 private:
  /// A packet's JSON waits for the findings that follow it.
  struct PendingPacket {
    PacketPlace place;
    std::size_t size = 0;
    std::string_view kind;
    std::optional<Pm4Context> pm4;
    std::string text, fields, writes;
  };

  Result<> on_layout(const CommandLayout& layout) override;
  Result<> on_region(std::string_view name, Region region) override;
  Result<> on_aql(const AqlPacket& packet) override;
  Result<> on_pm4(const Pm4Packet& packet, Pm4Context context) override;
  Result<> on_finding(const Finding& finding) override;
  Result<> on_trace(const ThreadTrace& trace) override;

  void print_line(PacketPlace place, std::string_view kind, std::string_view details);
  void hold(PendingPacket packet);
  void print_pending();
  void print_traces();
  [[nodiscard]] std::string writes_as_json(const Pm4Packet& packet);
  /// Takes the result of writing into `text_`, and returns what was written.
  [[nodiscard]] std::string take_text(Result<> written);
  [[nodiscard]] bool prints_table() const { return !style_.json && !style_.one_line && !style_.traces_only; }

  host::Output& output_;
  Style style_;
  std::vector<std::string> files_;
  const DumpOptions& options_;
  Buffer<char> text_;
  RowWriter rows_;
  host::ExceptionBridge bridge_;
  std::size_t details_width_;
  std::optional<PendingPacket> pending_;
  host::JsonWriter findings_;  ///< The open array of the pending packet.
  std::string_view region_;
  std::uint32_t shown_source_ = 0;
  std::vector<ThreadTrace> traces_;
  std::vector<Finding> messages_;  ///< The first of those for the standard error.
  std::uint64_t message_count_ = 0;
  bool has_error_ = false;
};

}  // namespace wavescan::cli
