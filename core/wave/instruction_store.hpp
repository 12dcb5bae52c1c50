// The columns of a wave that is being built.
#pragma once

#include "core/base/buffer.hpp"
#include "core/wave/instruction.hpp"

namespace wavescan {

class InstructionStore {
 public:
  /// Columns of one length, to write to.
  struct Columns {
    gsl::span<std::uint32_t> sites;
    gsl::span<std::uint64_t> times;
    gsl::span<std::int64_t> stalls;
    gsl::span<std::int64_t> durations;
  };

  explicit InstructionStore(Memory& memory) : sites_(memory), times_(memory), stalls_(memory), durations_(memory) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Columns columns() { return part(0, size_); }
  [[nodiscard]] InstructionList list() const {
    return InstructionList{sites_.span().first(size_), times_.span(), stalls_.span(), durations_.span()}.first(size_);
  }

  /// A copy, without its PC.
  [[nodiscard]] Instruction operator[](std::size_t index) const {
    Expects(index < size_);
    return Instruction::of(site::category(sites_[index]), {times_[index]}, stalls_[index], durations_[index]);
  }
  [[nodiscard]] Instruction back() const { return (*this)[size_ - 1]; }

  /// Changes all but its line.
  void set(std::size_t index, const Instruction& record) {
    Expects(index < size_);
    write(index, record, site::line(sites_[index]));
  }
  void set_back(const Instruction& record) { set(size_ - 1, record); }

  [[nodiscard]] Result<> push(const Instruction& record, std::uint32_t line = 0) {
    TRY(reserve_more(1));
    write(size_++, record, line);
    return {};
  }
  /// `more` is of another store.
  [[nodiscard]] Result<> append(const InstructionList& more);

  /// Room for `count` more. `add` then counts those that have been written.
  [[nodiscard]] Result<Columns> room(std::size_t count) {
    TRY(reserve_more(count));
    return part(size_, count);
  }
  void add(std::size_t count) {
    Expects(count <= durations_.size() - size_);
    size_ += count;
  }

  /// In time proportional to the records behind them.
  void erase(std::size_t first, std::size_t count);
  void pop() { erase(size_ - 1, 1); }
  void clear() { size_ = 0; }

 private:
  [[nodiscard]] Result<> reserve_more(std::size_t count) {
    return count <= durations_.size() - size_ ? Result<>{} : grow(count);
  }
  [[nodiscard]] Columns part(std::size_t from, std::size_t count) {
    return {sites_.span().subspan(from, count), times_.span().subspan(from, count), stalls_.span().subspan(from, count),
            durations_.span().subspan(from, count)};
  }
  [[nodiscard]] Result<> grow(std::size_t count);
  void write(std::size_t index, const Instruction& record, std::uint32_t line) {
    sites_[index] = site::of(line, record.category());
    times_[index] = record.time.value;
    stalls_[index] = record.stall();
    durations_[index] = record.duration;
  }

  // Each is as long as there is room. The last grows last, and so is never the longer.
  Buffer<std::uint32_t> sites_;
  Buffer<std::uint64_t> times_;
  Buffer<std::int64_t> stalls_;
  Buffer<std::int64_t> durations_;
  std::size_t size_ = 0;
};

}  // namespace wavescan
