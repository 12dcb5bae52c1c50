#include "host/analysis/table_json.hpp"

#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

struct JsonCell {
  JsonWriter& json;

  void operator()(Absent /*absent*/) const {}
  void operator()(std::nullptr_t) const { json.null(); }
  void operator()(bool value) const { json.boolean(value); }
  void operator()(Address address) const { json.text(hexadecimal(address.value)); }
  void operator()(std::string_view text) const { json.text(text); }
  void operator()(const std::string& text) const { json.text(text); }
  void operator()(const RawJson& value) const { json.raw(value.text); }
  void operator()(auto number) const { json.number(number); }
};

}  // namespace

void write_member(JsonWriter& json, const Column& column, const Cell& cell) {
  if (!column.key.empty() && !std::holds_alternative<Absent>(cell)) std::visit(JsonCell{json.key(column.key)}, cell);
}

}  // namespace wavescan::host
