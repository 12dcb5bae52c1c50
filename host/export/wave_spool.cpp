#include "host/export/wave_spool.hpp"

#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

constexpr std::string_view spool_name = "a temporary file (set TMPDIR)";

}  // namespace

void WaveSpool::keep(const Wave& piece) {
  if (!file_.is_open()) file_ = Descriptor::temporary();
  const InstructionList& list = piece.instructions;
  waves_[piece.number].push_back(
      {size_, piece.instructions_before, piece.timeline_start, list.size(), piece.timeline.size()});
  const auto write = [&](auto column) {
    file_.write(gsl::as_bytes(column), spool_name);
    size_ += column.size_bytes();
  };
  write(list.sites);
  write(list.times);
  write(list.stalls);
  write(list.durations);
  write(piece.timeline);
}

void WaveSpool::for_each_piece(const Wave& last, FunctionRef<void(const Wave&)> visit) {
  const auto found = waves_.find(last.number);
  if (found == waves_.end()) return visit(last);
  std::vector<std::uint32_t> sites;
  std::vector<std::uint64_t> times;
  std::vector<std::int64_t> stalls;
  std::vector<std::int64_t> durations;
  std::vector<TimelineEntry> timeline;
  for (const Kept& kept : found->second) {
    std::uint64_t offset = kept.offset;
    const auto read = [&](auto& column, std::size_t count) {
      column.resize(count);
      const MutableBytes bytes = gsl::as_writable_bytes(gsl::span(column));
      if (file_.read_at(offset, bytes, spool_name) != bytes.size()) {
        throw_errno(Failure::Kind::output, spool_name, "cannot read");
      }
      offset += bytes.size();
    };
    read(sites, kept.instructions);
    read(times, kept.instructions);
    read(stalls, kept.instructions);
    read(durations, kept.instructions);
    read(timeline, kept.entries);
    if (last.has_wrong_code()) {
      for (std::uint32_t& each : sites) each &= site::category_mask;
    }
    Wave piece = last;
    piece.goes_on = true;
    piece.instructions_before = kept.instructions_before;
    piece.timeline_start = kept.timeline_start;
    piece.timeline = timeline;
    piece.instructions = {sites, times, stalls, durations, last.instructions.pcs};
    visit(piece);
  }
  visit(last);
}

void WaveSpool::forget(const Wave& last) {
  if (waves_.erase(last.number) != 0 && waves_.empty()) *this = {};
}

}  // namespace wavescan::host
