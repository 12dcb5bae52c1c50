#include "host/import/samples/json_outline.hpp"

#include "core/base/text.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t largest_outline = std::size_t{1} << 31U;
constexpr std::size_t largest_batch = std::size_t{1} << 26U;
constexpr std::size_t deepest_outline = 1024;

class Outliner {
 public:
  Outliner(const std::string& name, std::size_t batch_size) : name_(name), batch_size_(batch_size) {}

  void feed(std::string_view chunk) {
    for (std::size_t at = 0; at < chunk.size();) at = array_depth_ != 0 ? skip_records(chunk, at) : copy(chunk, at);
    offset_ += chunk.size();
    if (outline_.text.size() > largest_outline) refuse(offset_, "apart from its records, it is larger than the limit");
  }

  JsonOutline finish() {
    if (array_depth_ != 0) refuse(offset_, "not whole, valid JSON: it ends inside an array of records");
    return std::move(outline_);
  }

 private:
  [[noreturn]] void refuse(std::uint64_t offset, std::string_view cause) const {
    throw Failure(Failure::Kind::input, located(name_, {offset}, cause));
  }

  /// Whether the letter is a string's own, or one of its quotes.
  bool is_of_string(char letter) {
    if (!in_string_) return in_string_ = letter == '"';
    in_string_ = is_escaped_ || letter != '"';
    is_escaped_ = !is_escaped_ && letter == '\\';
    return true;
  }

  /// Up to the start of an array of records. Returns where it stopped.
  std::size_t copy(std::string_view chunk, std::size_t at) {
    std::string& text = outline_.text;
    for (; at < chunk.size(); ++at) {
      const char letter = chunk[at];
      text += letter;
      if (!in_string_ && letter == '"') key_start_ = text.size();
      if (is_of_string(letter)) {
        key_end_ = text.size() - 1;
      } else if (letter == '{' || letter == '[') {
        const std::string_view key = after(first_of(text, std::exchange(key_end_, 0)), key_start_);
        const bool is_in_records = !holds_records_.empty() && holds_records_.back();
        if (letter == '[' && (is_in_records || key == "pc_sample_host_trap" || key == "pc_sample_stochastic")) {
          text += std::to_string(outline_.arrays.size()) + ']';
          outline_.arrays.emplace_back();
          array_depth_ = 1;
          batch_start_ = offset_ + at + 1;
          return at + 1;
        }
        holds_records_.push_back(letter == '{' && (key == "buffer_records" || key == "callback_records"));
        if (holds_records_.size() > deepest_outline)
          refuse(offset_ + at, "not whole, valid JSON: it is nested too deeply");
      } else if (letter == '}' || letter == ']' || letter == ',') {
        key_end_ = 0;
        if (letter != ',' && !holds_records_.empty()) holds_records_.pop_back();
      }
    }
    return at;
  }

  /// Up to the end of the array. Returns where it stopped.
  std::size_t skip_records(std::string_view chunk, std::size_t at) {
    for (; at < chunk.size(); ++at) {
      // Most of the file is keys, so this loop takes most of its bytes.
      while (in_string_ && !is_escaped_ && at + 1 < chunk.size() && chunk[at] != '"' && chunk[at] != '\\') ++at;
      const char letter = chunk[at];
      if (is_of_string(letter)) continue;
      if (letter == '{' || letter == '[') ++array_depth_;
      if (letter == '}' || letter == ']') --array_depth_;
      if (array_depth_ > 1 || (array_depth_ == 1 && letter != ',')) continue;
      const std::uint64_t size = offset_ + at - batch_start_;
      if (array_depth_ == 1 && size < batch_size_) continue;
      if (size > largest_batch) refuse(batch_start_, "a record is larger than the limit");
      outline_.arrays.back().push_back({batch_start_, size});
      batch_start_ += size + 1;
      if (array_depth_ == 0) return at + 1;
    }
    return at;
  }

  const std::string& name_;
  std::size_t batch_size_;
  JsonOutline outline_;
  std::uint64_t offset_ = 0;  ///< Of the chunk.
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::size_t key_start_ = 0;  ///< Of the last string in the outline's text.
  std::size_t key_end_ = 0;
  std::vector<bool> holds_records_;  ///< For each open bracket.
  std::uint64_t array_depth_ = 0;
  std::uint64_t batch_start_ = 0;
};

}  // namespace

JsonOutline outline_json(Input& input, std::size_t batch_size) {
  Outliner outliner(input.name(), batch_size);
  input.for_each_chunk([&](Bytes chunk, bool /*last*/) { outliner.feed(as_text(chunk)); });
  return outliner.finish();
}

}  // namespace wavescan::host
