#include <doctest/doctest.h>

#include "host/sys/diagnostic.hpp"

using namespace wavescan;
using namespace wavescan::host;

TEST_CASE("the verdict is that of the worst loss, and notes and guesses change nothing") {
  std::vector<Diagnostic> found{{Code::code_missing, "a"}, {Code::gpu_conflict, "a"}};
  found.push_back({.code = Code::waves_unfinished, .file = "a", .special_severity = Severity::note});
  CHECK((judge(found).is_complete && judge(found).verdict == Completeness::whole));
  const auto verdict_after = [&](Code code, const char* file) {
    found.push_back({code, file});
    CHECK_FALSE(judge(found).is_complete);
    return judge(found).verdict;
  };
  CHECK(verdict_after(Code::code_mismatch, "a") == Completeness::wrong_code);
  CHECK(verdict_after(Code::dispatches_missing, "a") == Completeness::cut_short);
  CHECK(verdict_after(Code::packets_lost, "a") == Completeness::data_lost);
  CHECK(verdict_after(Code::unknown_tokens, "a") == Completeness::data_lost);  // The loss explains them.
  CHECK(verdict_after(Code::unknown_tokens, "b") == Completeness::damaged);
  CHECK(verdict_after(Code::trace_missing, "c") == Completeness::missing);
}

TEST_CASE("one trouble is said once, however many files have it") {
  std::vector<Diagnostic> found;
  for (unsigned engine = 0; engine < 32; ++engine) {
    found.push_back({Code::waves_without_start, "run/se" + std::to_string(engine) + ".att", {}, engine + 1});
  }
  const std::vector<Message> messages = messages_of(found);
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].text ==
        "run/se0.att: the start of 1 wave is not in the trace (likewise se1.att, se2.att, se3.att, se4.att, se5.att "
        "and 26 more)");
}

TEST_CASE("messages that get passed on name no folder") {
  const std::vector<Diagnostic> found{{Code::tool_failed, "/home/me/run/k.co", {}, 0, "/home/me/bin/objdump failed"}};
  CHECK(messages_of(found, Paths::names_only)[0].text == "k.co: objdump failed");
}

TEST_CASE("every code has a sentence that can be formatted, and braces from the input stay text") {
  for (unsigned code = 0; code <= std::to_underlying(Code::instructions_unknown); ++code) {
    const std::vector<Diagnostic> found{{static_cast<Code>(code), "{0}", {}, 2, "{count}"}};
    CHECK(messages_of(found)[0].text.starts_with("{0}: "));
  }
}
