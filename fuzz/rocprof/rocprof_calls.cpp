// Random sequences of calls to the drop-in. The input is a trace, from which the chunks and buffers are drawn.
#include <algorithm>

#include "fuzz/support/input.hpp"
#include "tests/support/rocprof/client.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;

namespace {

/// A handle, and what the calls so far must have made of it.
struct Subject {
  OwnedHandle handle;
  bool destroyed = false;
  std::uint64_t scanned = 0;  ///< Chunks up to this index have a snapshot, or a failure to inherit: none would wait.
  std::size_t consumed = 0;
};

class Session {
 public:
  explicit Session(Bytes input) : input_(input), random_(choices_for(input)) {}

  void step() {
    Subject& subject = subjects_[random_.one_in(4) ? 1 : 0];
    const bool was_destroyed = subject.destroyed;
    const Status result = call(subject);
    ensure(result <= status::not_implemented && (!was_destroyed || result == status::invalid_argument));
  }

 private:
  Status call(Subject& subject) {
    const rocprof_trace_decoder_handle_t handle = subject.handle.value;
    switch (random_.below(16)) {
      case 0: return filter(subject);
      case 1: return rocprof_trace_decoder_set_isa_callback(handle, random_.one_in(4) ? nullptr : answer, &random_);
      case 2:
        return rocprof_trace_decoder_set_se_data_callback(handle, random_.one_in(2) ? nullptr : Client::lend, &lender_);
      case 3: {
        const ByteVector file = piece();
        return rocprof_trace_decoder_codeobj_load(handle, random_.below(3), number(), number(), file.data(),
                                                  file.size());
      }
      case 4: return rocprof_trace_decoder_codeobj_unload(handle, random_.below(3));
      case 5:
        if (!random_.one_in(4)) return parse(subject);
        subject.destroyed = true;
        return rocprof_trace_decoder_destroy_handle(handle);
      case 6: return parse(subject);
      case 7:
      case 8:
      case 9: return cut(subject, random_.below(subject.scanned + 2), piece());
      default: return scan(subject);
    }
  }

  std::uint64_t number() { return random_.one_in(8) ? ~random_.below(9) : random_.below(input_.size() + 2); }

  /// A copy, so that ASan sees a read past its end or after the call.
  ByteVector piece() {
    const Bytes tail = input_.subspan(random_.one_in(2) ? 0 : random_.below(input_.size() + 1));
    return copy_of(random_.one_in(2) ? tail : tail.first(random_.below(tail.size() + 1)));
  }

  static Status answer(char* text, std::uint64_t* memory_size, std::uint64_t* size, AbiPc /*pc*/, void* userdata) {
    constexpr std::array<std::string_view, 8> lines{
        "v_mov_b32 v0, 0",    "s_mov_b32 s0, 0", "s_waitcnt 0", "s_branch -2",
        "s_setpc_b64 s[0:1]", "s_endpgm",        "s_barrier",   ""};
    Random& random = *static_cast<Random*>(userdata);
    std::fill_n(text, *size, ' ');
    *size = random.pick(lines).copy(text, *size);
    if (random.one_in(16)) *size = random.next() >> random.below(64);
    *memory_size = random.one_in(16) ? random.next() : 4;
    return static_cast<Status>(random.one_in(8) ? random.below(4) : 0);
  }

  /// Its callback may refuse, or make a call of its own.
  Client receiver() {
    return {.then = [this] {
      if (nested_calls_left_ != 0 && random_.one_in(8)) {
        --nested_calls_left_;
        step();
      }
      return random_.one_in(200) ? status::error : status::success;
    }};
  }

  Status filter(Subject& subject) {
    if (random_.one_in(2)) return rocprof_trace_decoder_set_record_filter(subject.handle.value, nullptr);
    std::vector<Request> requests(random_.below(5));
    for (Request& request : requests) {
      request = {random_.one_in(16) ? random_.below(16) : 16, static_cast<RecordType>(random_.below(13)),
                 static_cast<std::uint32_t>(random_.below(9) / 4)};
    }
    return subject.handle.filter(requests);
  }

  Status parse(Subject& subject) {
    Client client = receiver();
    lender_.traces_lent = 0;
    if (!subject.destroyed && random_.one_in(2)) {
      client.traces = lender_.traces;
      const Status result = client.parse_data();
      ensure(result != status::not_implemented);
      return result;
    }
    return subject.handle.parse(piece(), client);
  }

  Status scan(Subject& subject) {
    const std::uint64_t index = random_.one_in(6) ? random_.below(subject.scanned + 1) : subject.scanned;
    if (index == 0 || random_.one_in(16)) subject.consumed = 0;
    const Bytes rest = input_.subspan(subject.consumed);
    const ByteVector chunk = copy_of(rest.first(random_.below(rest.size() + 1)));
    if (index == 0 && chunk.size() < header_size) return cut(subject, 0, chunk);
    subject.consumed += chunk.size();
    subject.scanned = index + 1;

    Client client = receiver();
    const std::size_t nested_before = nested_calls_left_;
    const Status result = subject.handle.scan(index, chunk, client);
    ensure(result != status::out_of_resources);
    std::uint64_t last_offset = 0;
    for (const Batch& batch : client.batches) {
      ensure(batch.count == 1 && (batch.type == record::dispatch || batch.type == record::event));
      const auto offset = batch.at<std::uint64_t>(batch.type == record::dispatch ? 7 : 4);
      ensure(offset < chunk.size() && std::exchange(last_offset, offset) <= offset);
    }
    if (result != status::success || nested_calls_left_ != nested_before || chunk.empty()) return result;

    // No call has come in between, so a cut of the whole chunk holds its records, and any that the filter hid.
    const ByteVector whole = subject.handle.cut(index, chunk, 0, chunk.size()).value();
    Client again;
    ensure(OwnedHandle().scan(0, whole, again) == status::success);
    ensure(again.batches.size() >= client.batches.size());
    return result;
  }

  Status cut(Subject& subject, std::uint64_t index, const ByteVector& chunk) {
    const std::uint64_t begin = number();
    const std::uint64_t end = random_.one_in(2) ? chunk.size() : number();
    const std::expected<ByteVector, Status> made = subject.handle.cut(index, chunk, begin, end);
    if (!made) return made.error();
    ensure(begin < end && end <= chunk.size() && OwnedHandle().scan(0, *made) == status::success);
    return status::success;
  }

  Bytes input_;
  Random random_;
  std::array<Subject, 2> subjects_;
  Client lender_{{input_, input_.first(input_.size() / 2)}};
  std::size_t nested_calls_left_ = 4;
};

}  // namespace

WAVESCAN_FUZZ(input) {
  Session session(input);
  for (int count = 0; count < 24; ++count) session.step();
}
