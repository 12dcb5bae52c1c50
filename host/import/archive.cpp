#include "host/import/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

#include <clocale>
#include <filesystem>
#include <map>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/token/header.hpp"
#include "host/import/file_names.hpp"
#include "host/import/viewer_output.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 16U;
constexpr std::size_t longest_member_name = 4096;

/// A fault of the packed data, as opposed to one of ours or the system's.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Without empty parts, dots, and whatever would lead out of the archive.
std::string member_path(const std::filesystem::path& name) {
  std::string path;
  for (const std::filesystem::path& part : name.lexically_normal().relative_path()) {
    if (!part.empty() && part != "." && part != "..") path.append(path.empty() ? "" : "/").append(part.native());
  }
  return path;
}

bool is_in_viewer_folder(const std::string& path) { return ('/' + path).contains("/ui_output_agent_"); }

}  // namespace

/// libarchive has no name to give for a member that the thread's locale cannot spell.
class Utf8Names {
 public:
  Utf8Names() = default;
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  static locale_t utf8() {
    static const locale_t made = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return made;
  }
  locale_t before_ = uselocale(utf8());
};

/// libarchive reads gzip too, but does not look at its checksum.
class Gunzip {
 public:
  Gunzip() {
    constexpr int gzip_only = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// Empty at the end.
  Bytes read(FunctionRef<Bytes()> read_packed) {
    stream_.next_out = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_out = block_size;
    while (stream_.avail_out == block_size) {
      if (!fault_.empty()) throw Damage(fault_);
      if (packed_.empty()) packed_ = read_packed();
      // Several streams may be joined, and a tape pads the last with zeros.
      while (is_between_ && !packed_.empty() && packed_[0] == std::byte{}) packed_ = packed_.subspan(1);
      if (is_between_ && packed_.empty()) packed_ = read_packed();
      if (is_between_ && packed_.empty()) break;
      if (is_between_ && packed_[0] == std::byte{}) continue;
      stream_.next_in = reinterpret_cast<const Bytef*>(packed_.data());
      stream_.avail_in = static_cast<uInt>(packed_.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      packed_ = packed_.last(stream_.avail_in);
      is_between_ = status == Z_STREAM_END;
      if (is_between_) {
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        fault_ = stream_.msg != nullptr ? std::string("gzip: ") + stream_.msg : "the gzip data is cut short";
      }
    }
    return Bytes(block_).first(block_size - stream_.avail_out);
  }

 private:
  z_stream stream_{};
  Bytes packed_;
  bool is_between_ = false;
  std::string fault_;
  std::vector<std::byte> block_ = std::vector<std::byte>(block_size);
};

/// One pass over one packed source.
class Unpacker::Reader {
 public:
  Reader(Unpacker& owner, Source packed, bool may_be_archive) : owner_(owner), packed_(std::move(packed)) {
    if (!handle_) throw std::bad_alloc();
    if (!owner.spool_) owner.spool_ = std::make_shared<Spool>();
    const std::vector<std::byte> head = packed_->head();
    if (foreign_format(head) == Cause::compressed_input && as_text(head).starts_with("\x1F\x8B")) gunzip_.emplace();
    const bool is_zip = foreign_format(head) == Cause::archive_input && as_text(head).starts_with("PK\x03\x04");
    if (is_zip) packed_ = with_random_access(packed_);  // Its directory is at its end.
    archive* const handle = handle_.get();
    for (const auto support : {archive_read_support_filter_zstd, archive_read_support_filter_xz,
                               archive_read_support_filter_bzip2, archive_read_support_filter_lz4}) {
      support(handle);
    }
    if (may_be_archive) archive_read_support_format_tar(handle);
    if (may_be_archive) archive_read_support_format_zip(handle);
    archive_read_support_format_raw(handle);
    archive_read_support_format_empty(handle);
    archive_read_set_read_callback(handle, on_read);
    if (is_zip) archive_read_set_seek_callback(handle, on_seek);
    archive_read_set_callback_data(handle, this);
    // Only the outermost container raises the limit on unpacking, or nested archives could raise it without end.
    earns_room_ = !owner.has_unpacked_container_;
    if (earns_room_) owner.packed_bytes_ += packed_->size().value_or(0);
  }

  /// Null at the end.
  archive_entry* next() {
    if (!std::exchange(is_open_, true) && archive_read_open1(handle_.get()) < ARCHIVE_WARN) fail();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) return entry;
    if (status != ARCHIVE_EOF) fail();
    while (gunzip_ && !read_block().empty()) count(block_size);  // The checksum comes last.
    return nullptr;
  }

  [[nodiscard]] bool is_one_file() const {
    return archive_format(handle_.get()) == ARCHIVE_FORMAT_RAW || archive_format(handle_.get()) == ARCHIVE_FORMAT_EMPTY;
  }
  /// A zip file's members are packed each by itself.
  [[nodiscard]] bool has_independent_members() const {
    return (archive_format(handle_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  }

  /// The current member is added to the spool, or only counted.
  void read_member(bool is_kept) {
    for (;;) {
      const la_ssize_t size = archive_read_data(handle_.get(), member_block_.data(), member_block_.size());
      if (size < 0) fail();
      if (size == 0) return;
      count(static_cast<std::uint64_t>(size));
      if (is_kept) owner_.spool_->append(Bytes(member_block_).first(static_cast<std::size_t>(size)));
    }
  }

  /// Throws unless `size` more bytes are within the limit.
  void require_room(std::uint64_t size) const {
    const UnpackLimits& limits = owner_.limits_;
    if (saturating_add(owner_.unpacked_bytes_, size) <= limits.free_bytes + limits.ratio * owner_.packed_bytes_) return;
    refuse(fmt::format("it unpacks to more than the limit of {} MiB and {} times its size", limits.free_bytes >> 20U,
                       limits.ratio));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Failure(Failure::Kind::input, located(packed_->name(), {offset_}, cause + "; unpack it yourself"));
  }

  /// Reports damage, or throws if `is_all_lost`.
  void report(const std::string& cause, bool is_all_lost) const {
    const ByteOffset at{offset_};
    if (is_all_lost) throw Failure(Failure::Kind::input, located(packed_->name(), at, "cannot be unpacked: " + cause));
    owner_.diagnostics_.push_back({Code::container_damaged, packed_->name(), at, 0, cause});
  }

  /// What the spool got from `start` on.
  [[nodiscard]] Source spooled(std::string name, std::uint64_t start) const {
    return part_of(owner_.spool_, std::move(name), start, end_of_spool() - start);
  }
  [[nodiscard]] std::uint64_t end_of_spool() const { return *owner_.spool_->size(); }

  /// After `next`, if it `is_one_file`.
  Source read_one_file(bool has_data) {
    const std::uint64_t start = end_of_spool();
    try {
      if (has_data) read_member(true);
    } catch (const Damage& damage) {
      report(damage.what(), end_of_spool() == start);
    }
    return spooled(packed_->name(), start);
  }

 private:
  void count(std::uint64_t size) {
    require_room(size);
    owner_.unpacked_bytes_ += size;
  }

  [[noreturn]] void fail() {
    if (caught_) std::rethrow_exception(caught_);
    const char* const cause = archive_error_string(handle_.get());
    throw Damage(cause != nullptr ? std::string(trimmed(cause, " \n")) : "the data is damaged or cut short");
  }

  Bytes read_block() {
    const auto read_packed = [&] {
      const Bytes bytes = packed_->read_at(offset_, packed_block_);
      offset_ += bytes.size();
      if (earns_room_ && !packed_->size()) owner_.packed_bytes_ += bytes.size();
      return bytes;
    };
    return gunzip_ ? gunzip_->read(read_packed) : read_packed();
  }

  static la_ssize_t on_read(archive* /*handle*/, void* context, const void** block) noexcept {
    Reader& self = *static_cast<Reader*>(context);
    try {
      const Bytes bytes = self.read_block();
      *block = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.caught_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t on_seek(archive* /*handle*/, void* context, la_int64_t distance, int whence) noexcept {
    Reader& self = *static_cast<Reader*>(context);
    const std::uint64_t size = *self.packed_->size();
    const auto from = static_cast<la_int64_t>(whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.offset_ : size);
    const Result<la_int64_t> to = checked_add(from, distance);
    if (!to || *to < 0) return ARCHIVE_FATAL;
    self.offset_ = std::min(static_cast<std::uint64_t>(*to), size);
    return static_cast<la_int64_t>(self.offset_);
  }

  Unpacker& owner_;
  Source packed_;
  Utf8Names names_;
  std::optional<Gunzip> gunzip_;
  std::vector<std::byte> packed_block_ = std::vector<std::byte>(block_size);
  std::vector<std::byte> member_block_ = std::vector<std::byte>(block_size);
  std::uint64_t offset_ = 0;
  bool is_open_ = false;
  bool earns_room_ = false;
  std::exception_ptr caught_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(), archive_read_free};
};

/// An archive's members, by the rules of a folder.
class Unpacker::Members {
 public:
  Members(Unpacker& owner, Reader& reader, const std::string& name, const Wanted& wanted)
      : owner_(owner), reader_(reader), root_(name + '/'), wanted_(wanted) {}

  FolderSearch read(archive_entry* entry) {
    try {
      for (std::uint64_t count = 1; entry != nullptr; entry = reader_.next(), ++count) {
        if (count > owner_.limits_.members)
          reader_.refuse(fmt::format("it has more than the limit of {} members", owner_.limits_.members));
        add(entry);
      }
    } catch (const Damage& damage) {
      reader_.report(damage.what(), files_.empty());
    }
    for (const auto& [path, target] : links_) {
      const auto found = files_.find(target);
      if (found != files_.end()) {
        files_[path] = part_of(found->second, root_ + path, 0, *found->second->size());
      } else {
        ignore(path, "it is a link, and its target is not a file of the capture");
      }
    }
    std::map<std::filesystem::path, std::vector<FoundFile>> folders;
    for (const auto& [path, source] : files_) {
      const std::size_t name_at = path.contains('/') ? path.rfind('/') + 1 : 0;
      if (is_in_viewer_folder(path)) {
        search_.packed_viewer_files.push_back(source);
      } else {
        folders[path.substr(0, name_at)].push_back({path.substr(name_at), source});
      }
    }
    // An archive of a folder stands for that folder, so its name is no part of a process's.
    std::string top = files_.empty() ? "" : files_.begin()->first.substr(0, files_.begin()->first.find('/')) + '/';
    if (!files_.empty() && !(files_.begin()->first.starts_with(top) && files_.rbegin()->first.starts_with(top)))
      top.clear();
    for (auto& [below, files] : folders)
      search_.folders.push_back({root_ + below.native(), below.native().substr(top.size()), std::move(files)});
    return std::move(search_);
  }

 private:
  void ignore(const std::string& path, const char* why) {
    owner_.diagnostics_.push_back({.code = Code::file_ignored, .file = root_ + path, .detail = why});
  }

  bool is_wanted(const std::string& path) {
    const std::string from_root = '/' + path;
    const std::string_view name = after(from_root, from_root.rfind('/') + 1);
    if (is_in_viewer_folder(path)) {
      search_.has_viewer_output = true;
      return is_used_viewer_file(name);
    }
    if (from_root.contains("/._") || from_root.contains("/.wavescan-")) return false;
    if (!from_root.contains("/.")) return !name.empty() && wanted_(name);
    if (is_trace_name(name)) ignore(path, "its name is hidden");
    return false;
  }

  void add(archive_entry* entry) {
    const auto text = [](const char* name) { return std::string_view(name != nullptr ? name : ""); };
    const std::string_view name = text(archive_entry_pathname(entry));
    const std::string_view hard = text(archive_entry_hardlink(entry));
    const std::string_view soft = text(archive_entry_symlink(entry));
    if (std::max({name.size(), hard.size(), soft.size()}) > longest_member_name)
      reader_.refuse(fmt::format("a member's name is longer than the limit of {} bytes", longest_member_name));
    if (name.empty()) reader_.report("a member has no name that can be read", false);
    const std::string path = member_path(name);
    const bool is_link = !hard.empty() || !soft.empty();
    const bool is_kept = (is_link || archive_entry_filetype(entry) == AE_IFREG) && is_wanted(path);
    if (is_kept && is_link) {
      links_[path] = member_path(!hard.empty() ? hard : std::filesystem::path(path).parent_path() / soft);
    }
    if (reader_.has_independent_members() && !is_kept) return;
    reader_.require_room(saturating_cast<std::uint64_t>(archive_entry_size(entry)));
    const std::uint64_t start = reader_.end_of_spool();
    const auto keep = [&] {
      if (is_kept && !is_link) files_[path] = reader_.spooled(root_ + path, start);
    };
    try {
      reader_.read_member(is_kept);
      keep();
    } catch (const Damage& damage) {
      if (reader_.end_of_spool() != start) keep();
      const std::string cause = "in " + path + ": " + damage.what();
      if (!reader_.has_independent_members()) throw Damage(cause);
      reader_.report(cause, false);
    }
  }

  Unpacker& owner_;
  Reader& reader_;
  std::string root_;
  const Wanted& wanted_;
  FolderSearch search_;
  std::map<std::string, Source> files_;  ///< Of two with one name the later counts, as it does for tar.
  std::map<std::string, std::string> links_;
};

Unpacker::Contents Unpacker::unpack(const Source& packed, const Wanted& wanted) {
  Reader reader(*this, packed, static_cast<bool>(wanted));
  archive_entry* first = nullptr;
  try {
    first = reader.next();
  } catch (const Damage& damage) {
    reader.report(damage.what(), true);
  }
  if (!wanted) return {reader.read_one_file(first != nullptr)};
  has_unpacked_container_ = true;
  if (reader.is_one_file()) return {reader.read_one_file(first != nullptr)};
  return {nullptr, Members(*this, reader, packed->name(), wanted).read(first)};
}

Source Unpacker::decompress(const Source& packed) { return unpack(packed, nullptr).file; }

void Unpacker::decompress_files(FoundFolder& folder, const Wanted& wanted) {
  std::vector<FoundFile> kept;
  for (FoundFile file : folder.files) {
    const std::string_view plain = without_compression(file.name);
    try {
      if (plain != file.name && wanted(plain)) {
        if (std::ranges::binary_search(folder.files, plain, {}, &FoundFile::name)) {
          diagnostics_.push_back(
              {.code = Code::file_ignored, .file = file.source->name(), .detail = "an unpacked copy lies beside it"});
          continue;
        }
        file.source = decompress(file.source);
      }
      kept.push_back(std::move(file));
    } catch (const Failure& failure) {
      if (failure.kind != Failure::Kind::input) throw;
      diagnostics_.push_back(Diagnostic::of(Code::container_damaged, file.source->name(), failure));
    }
  }
  folder.files = std::move(kept);
}

}  // namespace wavescan::host
