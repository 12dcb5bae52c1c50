// How values are written into the page.
#pragma once

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

#include "host/text/json_writer.hpp"

namespace wavescan::host::html {

/// The files of page/ as one document, with "@DATA@" where its JSON goes. cmake/EmbedPage.cmake defines it.
[[nodiscard]] std::string_view page_template();

/// The text, printable and in at most `columns` characters.
[[nodiscard]] std::string fitted(std::string_view text, std::size_t columns);
/// The same JSON without a '<', so that it cannot end its script element.
[[nodiscard]] std::string for_script(std::string_view json);
/// A JSON string.
[[nodiscard]] std::string json_base64(std::string_view bytes);
[[nodiscard]] std::string varints(std::initializer_list<std::uint64_t> values);

/// A JSON array that takes at most a number of bytes in the page.
class JsonList {
 public:
  explicit JsonList(std::size_t budget) : room(budget) { json_.open('['); }

  /// Takes the item's text. Returns its position, or none if it does not fit, and then no later one is taken either.
  std::optional<std::size_t> add(JsonWriter& item);
  [[nodiscard]] bool is_full() const { return room == 0; }
  /// Once, after the last item.
  [[nodiscard]] std::string finish() { return json_.close(']').take(); }

  std::size_t room;
  std::size_t size = 0;

 private:
  JsonWriter json_;
};

}  // namespace wavescan::host::html
