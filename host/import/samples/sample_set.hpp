// The samples of one or more files, summed by where they were taken. Memory follows the number of such places.
#pragma once

#include <bit>
#include <functional>
#include <optional>
#include <string>

#include "core/sample/sample.hpp"
#include "core/state/records.hpp"
#include "host/import/samples/numbering.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

/// The number of a text in its SampleSet.
enum class TextId : std::size_t { empty };

/// An instruction, as far as the file tells one from another.
struct SampleSite {
  std::size_t process = 0;  ///< Its place among those of the files that were read.
  std::optional<Pc> pc;     ///< A CSV has none.
  TextId instruction{};
  TextId source{};  ///< "file:line".
  TextId kernel{};
  auto operator<=>(const SampleSite&) const = default;
};

struct SiteTotals {
  SampleSite site;
  SampleTotals totals;
};

/// The file is sound, but is of a run without PC sampling.
struct NoSamples : Failure {
  explicit NoSamples(const std::string& message) : Failure(Kind::input, message) {}
};

/// What a reader left out, or could not tell for certain.
struct SampleOmissions {
  std::uint64_t invalid = 0;
  std::uint64_t blank = 0;
  std::uint64_t partial_bytes = 0;
  std::uint64_t lost = 0;  ///< These two are a dumped control block's.
  std::uint64_t unsettled = 0;
  std::uint64_t unknown_names = 0;  ///< Types and reasons, which count as `none`.
  std::uint64_t untyped = 0;        ///< Issued samples of the viewer's file, which has no types. They count as `none`.
  std::uint64_t kernel_by_address = 0;  ///< Samples whose dispatch the file does not list.

  /// Adds a diagnostic for each that is not 0.
  void report(const std::string& file, Diagnostics& found) const;
};

/// The values are those of `top`'s grouping.
enum class SampleGrouping : std::uint8_t { instruction, source, kernel };

class SampleSet {
 public:
  SampleSet() { static_cast<void>(keep("")); }

  [[nodiscard]] TextId keep(std::string_view text) {
    return TextId{texts_.number_of(text, std::hash<std::string_view>{}(text))};
  }
  /// It lasts as long as the set, and is followed by a zero byte.
  [[nodiscard]] std::string_view text(TextId id) const { return texts_[std::to_underlying(id)]; }

  /// The index in `sites`, where it is added if it is new.
  [[nodiscard]] std::size_t index_of(const SampleSite& site);
  void add(const Sample& sample, const SampleSite& site, bool has_mask) { add(sample, index_of(site), has_mask); }
  void add(const Sample& sample, std::size_t site, bool has_mask) {
    SampleTotals& totals = sites[site].totals;
    totals.add(sample);
    totals.with_mask += has_mask ? 1 : 0;
    totals.lanes += has_mask ? static_cast<unsigned>(std::popcount(sample.exec_mask)) : 0;
    if (on_sample) on_sample(sample, site);
  }

  /// rocprofv3's long names, in any case, or just their ends.
  [[nodiscard]] IssuedType type_named(std::string_view name);
  [[nodiscard]] StallReason reason_named(std::string_view name);

  /// Those with samples, the most first. Only what the grouping tells is kept of a site.
  [[nodiscard]] std::vector<SiteTotals> rank(SampleGrouping grouping) const;

  /// If it is set, it hears of every sample and the index of its site.
  std::function<void(const Sample&, std::size_t)> on_sample;
  std::vector<SiteTotals> sites;
  SampleOmissions omissions;  ///< Of the file read last.
  std::size_t processes = 0;
  bool has_rounded_masks = false;  ///< Then no count of lanes means anything.

 private:
  Numbering<std::string, std::string_view> texts_;
  Numbering<SampleSite> site_numbers_;
};

}  // namespace wavescan::host
