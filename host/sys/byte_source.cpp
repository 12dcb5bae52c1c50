#include "host/sys/byte_source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "core/base/arithmetic.hpp"
#include "host/sys/descriptor.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

constexpr std::string_view kept_name = "the temporary copy of the pipe (set TMPDIR)";

/// Copies what `bytes` has from `offset` on, and returns how much that was.
std::size_t copy_from(Bytes bytes, std::uint64_t offset, MutableBytes into) {
  const std::size_t count = std::min(into.size(), saturating_subtract(bytes.size(), offset));
  if (count != 0) std::copy_n(bytes.subspan(offset).data(), count, into.data());
  return count;
}

class MemorySource final : public ByteSource {
 public:
  MemorySource(std::string name, Bytes bytes) : ByteSource(std::move(name)), bytes_(bytes) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return bytes_.size(); }
  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override {
    return into.first(copy_from(bytes_, offset, into));
  }
  [[nodiscard]] std::optional<Bytes> in_memory() const override { return bytes_; }

 private:
  Bytes bytes_;
};

class FileSource final : public ByteSource {
 public:
  FileSource(std::string path, std::uint64_t size, std::shared_ptr<const Descriptor> file = nullptr)
      : ByteSource(std::move(path)), size_(size), always_open_(std::move(file)), open_(always_open_) {}

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return size_; }
  [[nodiscard]] std::shared_ptr<const void> hold_open() const override { return file(); }

  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override {
    const MutableBytes wanted = into.first(std::min(into.size(), saturating_subtract(size_, offset)));
    const std::size_t got = file()->read_at(offset, wanted, name());
    if (got == wanted.size()) return wanted;
    throw Failure(Failure::Kind::input,
                  located(name(), {offset + got},
                          "the file shrank while it was being read, from " + std::to_string(size_) +
                              " bytes; try again once nothing is writing to it"));
  }

 private:
  [[nodiscard]] std::shared_ptr<const Descriptor> file() const {
    const std::scoped_lock lock(mutex_);
    if (std::shared_ptr<const Descriptor> held = open_.lock()) return held;
    auto opened = std::make_shared<const Descriptor>(open(name().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!opened->is_open()) throw_errno(Failure::Kind::input, name(), "cannot open");
    open_ = opened;
    return opened;
  }

  std::uint64_t size_;
  std::shared_ptr<const Descriptor> always_open_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Descriptor> open_;
};

class StreamSource final : public ByteSource {
 public:
  StreamSource(std::string name, Descriptor pipe) : ByteSource(std::move(name)), pipe_(std::move(pipe)) {
    head_.resize(pipe_.read(head_, this->name()));
    received_ = head_.size();
    has_ended_ = received_ < head_size;
  }

  [[nodiscard]] std::optional<std::uint64_t> size() const override { return std::nullopt; }

  [[nodiscard]] Bytes read_at(std::uint64_t offset, MutableBytes into) const override {
    const std::scoped_lock lock(mutex_);
    std::size_t done = copy_from(head_, offset, into);
    if (const std::uint64_t at = offset + done; done < into.size() && at != received_) {
      if (!kept_from_ || at < *kept_from_ || at > received_) {
        throw Failure(Failure::Kind::usage, name() + ": a pipe can be read only once; give a file");
      }
      done += kept_.read_at(at - *kept_from_, into.subspan(done), kept_name);
    }
    if (done == into.size() || has_ended_) return into.first(done);
    const Bytes fresh = into.subspan(done, pipe_.read(into.subspan(done), name()));
    received_ += fresh.size();
    has_ended_ = done + fresh.size() < into.size();
    if (kept_from_) store(fresh);
    return into.first(done + fresh.size());
  }

  void keep(Bytes latest) const override {
    const std::scoped_lock lock(mutex_);
    if (kept_from_) return;
    kept_from_ = received_ - latest.size();
    store(latest);
  }

 private:
  void store(Bytes bytes) const {
    if (!kept_.is_open()) kept_ = Descriptor::temporary();
    kept_.write(bytes, kept_name);
  }

  Descriptor pipe_;
  std::vector<std::byte> head_ = std::vector<std::byte>(head_size);
  mutable std::mutex mutex_;
  mutable std::uint64_t received_ = 0;
  mutable bool has_ended_ = false;
  mutable std::optional<std::uint64_t> kept_from_;
  mutable Descriptor kept_;
};

}  // namespace

Bytes ByteSource::view_at(std::uint64_t offset, std::size_t most, MutableBytes into) const {
  const std::optional<Bytes> all = in_memory();
  if (!all) return read_at(offset, into);
  const Bytes rest = all->last(saturating_subtract(all->size(), offset));
  return rest.first(std::min(most, rest.size()));
}

std::vector<std::byte> ByteSource::head(std::size_t most) const {
  std::vector<std::byte> bytes(most);
  bytes.resize(read_at(0, bytes).size());
  return bytes;
}

Source open_source(const std::string& path) {
  Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) throw_errno(Failure::Kind::input, path, "cannot open");
  if (S_ISDIR(status.st_mode)) throw Failure(Failure::Kind::input, path + ": is a folder; give a file in it");
  // The files of /proc and /sys say that they are empty.
  if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(file.number(), 0, SEEK_CUR) != 0) {
    return std::make_shared<StreamSource>(path, std::move(file));
  }
  return std::make_shared<FileSource>(path, status.st_size, std::make_shared<const Descriptor>(std::move(file)));
}

Source file_source(std::string path, std::uint64_t size) { return std::make_shared<FileSource>(std::move(path), size); }

Source memory_source(std::string name, Bytes bytes) { return std::make_shared<MemorySource>(std::move(name), bytes); }

Source spooled_source(std::string name, FunctionRef<Bytes()> next) {
  const auto file = std::make_shared<const Descriptor>(Descriptor::temporary());
  std::uint64_t size = 0;
  for (Bytes chunk = next(); !chunk.empty(); chunk = next()) {
    file->write(chunk, kept_name);
    size += chunk.size();
  }
  return std::make_shared<FileSource>(std::move(name), size, file);
}

}  // namespace wavescan::host
