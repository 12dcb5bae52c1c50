#include "host/import/rgp/marker_scan.hpp"

#include <fmt/format.h>

#include "core/base/heap.hpp"
#include "core/base/text.hpp"
#include "core/scan/scanner.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t most_label_bytes = std::size_t{1} << 26U;

class MarkerListener final : public ScanListener {
 public:
  explicit MarkerListener(const std::map<std::uint64_t, std::string>& pipelines) : pipelines_(pipelines) {}

  Result<> on_dispatch(const Dispatch& dispatch) override {
    return bridge.guard([&] { add_dispatch(dispatch); });
  }
  Result<> on_driver_word(Queue queue, const DriverWord& word) override {
    has_markers = true;
    return bridge.guard([&] { add_word(queues_[queue.index()], word); });
  }
  Result<> on_event(const Event& event) override {
    if (event.kind == EventKind::packet_loss && has_markers) {
      queues_ = {};
      found.has_lost_track = true;
    }
    return {};
  }

  MarkerScan found;
  bool has_markers = false;
  ExceptionBridge bridge;

 private:
  struct QueueState {
    std::optional<std::uint64_t> pipeline;
    std::string labels;
    std::vector<std::size_t> label_starts;
    std::vector<std::uint32_t> words;  ///< Of the marker under way, after its first.
    /// For the queue's next dispatch, unless something has changed.
    std::optional<std::shared_ptr<const DispatchNote>> note;
  };

  void add_word(QueueState& queue, const DriverWord& word) {
    word.index == 0 ? queue.words.clear() : queue.words.push_back(word.word);
    if (!word.is_last) return;
    if (word.kind == DriverMarker::lost) {
      queue = {};
      found.has_lost_track = true;
    } else if (word.kind == DriverMarker::label) {
      add_label(queue, static_cast<LabelType>(driver_bits::label_type.get(word.first)));
    } else if (word.kind == DriverMarker::commands_begin) {
      queue.pipeline.reset();  // A command buffer inherits none.
      queue.note.reset();
    } else if (word.kind == DriverMarker::pipeline_bound && queue.words.size() == 2) {
      const bool is_compute = driver_bits::is_compute_pipeline.get(word.first) != 0;
      found.has_draws = found.has_draws || !is_compute;
      if (!is_compute) return;
      queue.pipeline = std::uint64_t{queue.words[1]} << 32U | queue.words[0];
      queue.note.reset();
    }
  }

  void add_label(QueueState& queue, LabelType type) {
    if (type == LabelType::pop && !queue.label_starts.empty()) {
      queue.labels.resize(queue.label_starts.back());
      queue.label_starts.pop_back();
    } else if (type == LabelType::push && !queue.words.empty() && take_room(queue.words[0] + sizeof(std::size_t))) {
      std::string_view text = first_of(as_text(gsl::as_bytes(gsl::span(queue.words).subspan(1))), queue.words[0]);
      queue.label_starts.push_back(queue.labels.size());
      queue.labels.append(queue.labels.empty() ? "" : " / ").append(take_until(text, '\0'));
    }
    queue.note.reset();
  }

  bool take_room(std::size_t size) {
    label_bytes_ += size;
    found.has_too_much_text = label_bytes_ > most_label_bytes;
    return !found.has_too_much_text;
  }

  void add_dispatch(const Dispatch& dispatch) {
    if (dispatch.entry.code_object_id == 0) found.entries.insert(dispatch.entry.address);
    QueueState& queue = queues_[dispatch.queue.index()];
    if (!queue.note) queue.note = note_of(queue);
    if (!*queue.note) return;
    found.notes.resize(dispatch.index);
    found.notes.push_back(*queue.note);
  }

  /// A frame has many dispatches and few different notes.
  std::shared_ptr<const DispatchNote> note_of(const QueueState& queue) {
    if ((!queue.pipeline && queue.labels.empty()) || !take_room(queue.labels.size())) return nullptr;
    std::shared_ptr<const DispatchNote>& note = notes_[{queue.pipeline, queue.labels}];
    if (note) return note;
    DispatchNote made{.labels = queue.labels};
    if (queue.pipeline) {
      const auto named = pipelines_.find(*queue.pipeline);
      made.pipeline = named != pipelines_.end() ? named->second : hash_text(*queue.pipeline);
    }
    return note = std::make_shared<const DispatchNote>(std::move(made));
  }

  const std::map<std::uint64_t, std::string>& pipelines_;
  std::array<QueueState, Queue::count> queues_;
  std::map<std::pair<std::optional<std::uint64_t>, std::string>, std::shared_ptr<const DispatchNote>> notes_;
  std::size_t label_bytes_ = 0;
};

}  // namespace

MarkerScan scan_markers(const Source& trace, const std::map<std::uint64_t, std::string>& pipelines,
                        bool wants_all_entries) {
  Memory memory(heap, default_memory_budget);
  Scanner scanner(memory, {.times = ScanTimes::none});
  MarkerListener listener(pipelines);
  Input input(trace);
  for (Input::Chunk chunk; !chunk.last;) {
    chunk = input.read();
    const Result<> fed = scanner.feed(chunk.bytes, chunk.last, listener);
    listener.bridge.check(Result<>{}, trace->name());
    if (!fed || (!wants_all_entries && !listener.has_markers && !listener.found.entries.empty())) break;
  }
  return std::move(listener.found);
}

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace wavescan::host
