#include "host/capture/code_fitting.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/stitch/code_trial.hpp"
#include "host/capture/decode.hpp"
#include "host/capture/folder_source.hpp"
#include "host/capture/ranking.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t most_trials = 4096;

/// Where waves ran in one process: a code object that the traces name, or an entry that is only a GPU address.
struct Site {
  std::uint64_t id = 0;
  std::set<std::uint64_t> entries;  ///< Within the code object, or that one GPU address.
  std::uint64_t load_size = 0;      ///< Known for a code object without entries.
  /// The captures that ran it, each with the load address if it knows one.
  std::map<std::size_t, std::optional<std::uint64_t>> captures;
};

/// One code object of one file, in one position.
struct Attempt {
  CodeMap* code = nullptr;
  const CodeSlot* slot = nullptr;
  std::shared_ptr<CodeImage> image;
  std::uint64_t id = 0;
  std::optional<std::uint64_t> address;
};

/// What has become of a file.
struct Record {
  bool is_kept = false;
  bool is_refuted = false;
  bool was_missed = false;  ///< A site at which it was tried has no code in the end.
  std::vector<Attempt> undecided;
};

bool is_pinned(const CodeFile& file) { return file.id != 0 || file.address; }

std::uint64_t pages_of(std::uint64_t bytes) { return saturating_add(bytes, std::uint64_t{4095}) / 4096; }

class CodeFitter {
 public:
  explicit CodeFitter(Folder& folder) : folder_(folder) {}

  std::vector<Diagnostic> run() {
    std::map<std::size_t, std::vector<std::size_t>> captures_by_process;
    for (std::size_t capture = 0; capture < folder_.manifest().captures.size(); ++capture) {
      captures_by_process[folder_.manifest().captures[capture].process].push_back(capture);
    }
    for (const auto& [process, captures] : captures_by_process) {
      CodeMap& code = folder_.code_of(captures[0]);
      const std::vector<CodeSlot*> candidates = code.files_to_try();
      if (candidates.empty()) continue;
      folder_.index_all();
      has_unknown_entry_ = false;
      for (const auto& [key, site] : sites_of(captures)) fit_site(code, site, candidates);
    }
    return report();
  }

 private:
  /// By id and address, so that the GPU addresses come first.
  using Sites = std::map<std::pair<std::uint64_t, std::uint64_t>, Site>;

  Sites sites_of(const std::vector<std::size_t>& captures) {
    Sites sites;
    for (const std::size_t capture : captures) {
      const DispatchIndex& index = folder_.index(capture);
      for (const Pc entry : std::set(index.entries.begin(), index.entries.end())) {
        if (entry == Pc{}) continue;
        const CodeLocation location = folder_.locate_as_known(capture, entry);
        const std::uint64_t id = location.pc.code_object_id;
        Site& site = sites[{id, id != 0 ? 0 : location.pc.address}];
        site.id = id;
        site.entries.insert(location.pc.address);
        std::optional<std::uint64_t>& load_address = site.captures[capture];
        if (location.loaded) load_address = location.loaded->address;
      }
      // Waves can also jump into a code object, as they do from an entry stub.
      for (const auto& [id, address] : index.load_addresses) {
        if (id == 0) continue;
        Site& site = sites[{id, 0}];
        site.id = id;
        site.load_size = index.loads.find(address).value_or(CodeObject{}).size;
        if (site.entries.empty() || site.captures.contains(capture)) site.captures[capture] = address;
      }
    }
    return sites;
  }

  /// Each load position at which the file's kernels would begin where the site's waves did. If the user or the file's
  /// name puts the file at this site, it is tried even without such a position.
  std::vector<Attempt> attempts_of(CodeMap& code, const Site& site, CodeSlot& slot) {
    const CodeFile& file = slot.file;
    const std::optional<Generation> generation = folder_.generation_of(site.captures.begin()->first);
    std::vector<Attempt> attempts;
    for (const std::shared_ptr<CodeImage>& image : code.images(slot)) {
      const Chip* const target = find_code_target(image->elf().machine());
      if (target != nullptr && generation && !target->runs_on(*generation)) continue;
      const ElfFile& elf = image->elf();
      const auto begins_kernel = [&](std::uint64_t entry) {
        const Function* const function = elf.function_at(entry);
        return function != nullptr && load_address_by_entry(*function, entry) == 0;
      };
      if (is_pinned(file)) {
        if (site.id == 0 && *site.entries.begin() - *file.address >= elf.load_size()) continue;
        attempts.push_back({&code, &slot, image, file.id, file.address});
      } else if (site.id == 0) {
        const gsl::span<const Function> all = elf.functions();
        const bool has_kernels = std::any_of(all.begin(), all.end(), [](const Function& f) { return !!f.descriptor; });
        for (const Function& function : all) {
          const std::optional<std::uint64_t> address = load_address_by_entry(function, *site.entries.begin());
          if (address && (function.descriptor || !has_kernels)) attempts.push_back({&code, &slot, image, 0, address});
        }
      } else if (site.entries.empty()
                     ? file.likely_id == site.id || pages_of(elf.load_size()) == pages_of(site.load_size)
                     : std::ranges::all_of(site.entries, begins_kernel)) {
        attempts.push_back({&code, &slot, image, site.id});
      }
    }
    // Of a bundle's code objects, the one for the GPU that is named; but the name may be wrong.
    const std::optional<GpuTarget> named = folder_.named_target(site.captures.begin()->first);
    const auto is_other = [&](const Attempt& each) {
      return each.image->chip() == nullptr || each.image->chip()->target != named;
    };
    if (!std::ranges::all_of(attempts, is_other)) std::erase_if(attempts, is_other);
    return attempts;
  }

  CodeFit try_out(const Site& site, const Attempt& attempt) {
    CodeFit sum;
    if (++trials_ > most_trials) return sum;
    for (const auto& [capture, load_address] : site.captures) {
      for (const TraceFile& trace : folder_.manifest().traces_of(capture)) {
        if (!trace.source) continue;
        Memory memory(heap, folder_.options().memory_budget);
        const auto trial =
            std::make_unique<CodeTrial>(memory, folder_.options().trace, attempt.image->elf(), attempt.id,
                                        attempt.address ? attempt.address : load_address, in_pieces({}).piece_bytes);
        feed_until(trace, [&](Bytes chunk, bool last) { return !trial->feed(chunk, last) || trial->is_settled(); });
        sum.fitting_waves += trial->fit().fitting_waves;
        sum.other_waves += trial->fit().other_waves;
        if (trial->is_settled()) return sum;
      }
      if (sum.is_decided()) break;
    }
    return sum;
  }

  /// Whether the file may be tried at a site that already has the file `known`. Only a file from the user replaces a
  /// known one.
  static bool may_serve(CodeSlot& slot, const Site& site, CodeSlot* known) {
    const CodeFile& file = slot.file;
    if (known != nullptr && known != &slot && (known->is_given || !slot.is_given)) return false;
    if (!is_pinned(file)) return true;
    return site.id != 0 ? file.id == site.id : file.address && *file.address <= *site.entries.begin();
  }

  void fit_site(CodeMap& code, const Site& site, std::vector<CodeSlot*> candidates) {
    const Pc start{site.entries.empty() ? 0 : *site.entries.begin(), site.id};
    CodeSlot* const known = folder_.locate_as_known(site.captures.begin()->first, start).slot;
    if (known != nullptr && known->is_fitted) return;
    // A site without entries was reached by a jump. That is possible only if some wave began in unknown code, such as
    // an entry stub.
    bool can_tell = !site.entries.empty() || has_unknown_entry_;
    const auto is_named = [&](const CodeSlot* slot) {
      return is_pinned(slot->file) || (site.id != 0 && slot->file.likely_id == site.id);
    };
    std::erase_if(candidates,
                  [&](CodeSlot* slot) { return !may_serve(*slot, site, known) || (!can_tell && !is_named(slot)); });
    const auto rank = [&](const CodeSlot* slot) { return std::pair(slot->is_given, is_named(slot)); };
    sort_largest_first(candidates, rank);

    std::vector<Attempt> fitting;
    std::vector<Attempt> named;  // These are kept without a fit, and the decode reports a mismatch.
    for (CodeSlot* const slot : candidates) {
      if (!fitting.empty() && rank(fitting[0].slot) > rank(slot)) break;
      const std::vector<Attempt> attempts = attempts_of(code, site, *slot);
      Record& record = records_[slot];
      if (attempts.empty() && !site.entries.empty() && !code.images(*slot).empty()) record.is_refuted = true;
      for (const Attempt& attempt : attempts) {
        const CodeFit fit = can_tell ? try_out(site, attempt) : CodeFit{};
        can_tell = fit.is_decided();
        if (fit.fits()) fitting.push_back(attempt);
        if (is_pinned(slot->file) || (is_named(slot) && !can_tell)) named.push_back(attempt);
        if (can_tell && !fit.fits()) record.is_refuted = true;
        if (!can_tell && !site.entries.empty()) record.undecided.push_back(attempt);
      }
    }
    if (!fitting.empty() || !named.empty()) return keep(fitting.empty() ? named : fitting);
    if (known != nullptr || site.entries.empty()) return;
    has_unknown_entry_ = has_unknown_entry_ || site.id == 0;
    for (const CodeSlot* const slot : candidates) records_[slot].was_missed = true;
  }

  /// Keeps the first of `attempts`, which all fit equally well, and reports the others as a guess.
  void keep(const std::vector<Attempt>& attempts) {
    const Attempt& first = attempts[0];
    first.code->add_fitted({first.id, first.slot->file.source, first.address}, first.image);
    for (const Attempt& other : attempts) {
      records_[other.slot].is_kept = true;
      if (other.address == first.address && as_text(other.image->bytes()) == as_text(first.image->bytes())) continue;
      const std::string rival = other.image == first.image ? "another of its kernels" : other.image->name();
      guess(first, fmt::format("{} fits the waves as well; give the right one alone, or with its address", rival));
    }
  }

  void guess(const Attempt& attempt, std::string doubt) {
    folder_.diagnostics().add({.code = Code::code_guessed, .file = attempt.image->name(), .detail = std::move(doubt)});
  }

  std::vector<Diagnostic> report() {
    std::vector<Diagnostic> losses;
    for (const auto& [slot, record] : records_) {
      if (record.is_kept || (!slot->is_given && !record.was_missed)) continue;
      Diagnostic left_out{Code::code_unfit, slot->file.source->name()};
      if (slot->is_given && record.undecided.size() == 1 && trials_ <= most_trials) {
        keep(record.undecided);
        guess(record.undecided[0], "no traced wave ran there to confirm it");
        continue;
      }
      if (!record.undecided.empty()) {
        left_out.detail = trials_ > most_trials ? fmt::format("its place was not found in {} trials", most_trials)
                                                : "no traced wave shows whether it is the code that ran";
      } else if (record.is_refuted) {
        left_out.detail = "it is not the code that the waves ran";
        if (slot->is_given) left_out.special_severity = Severity::loss;
      } else {
        continue;
      }
      folder_.diagnostics().add(left_out);
      if (left_out.special_severity) losses.push_back(left_out);
    }
    return losses;
  }

  Folder& folder_;
  std::map<const CodeSlot*, Record> records_;
  std::size_t trials_ = 0;
  bool has_unknown_entry_ = false;
};

}  // namespace

std::vector<Diagnostic> fit_code(Folder& folder) { return CodeFitter(folder).run(); }

}  // namespace wavescan::host
