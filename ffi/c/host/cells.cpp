#include "ffi/c/host/cells.hpp"

#include <limits>

namespace wavescan::ffi {
namespace {

struct CellConverter {
  std::deque<std::string>& texts;

  wavescan_cell operator()(host::Absent /*absent*/) const { return {}; }
  wavescan_cell operator()(std::nullptr_t) const { return {}; }
  wavescan_cell operator()(bool value) const { return {.type = WAVESCAN_CELL_BOOL, .integer = value ? 1U : 0U}; }
  wavescan_cell operator()(std::uint64_t value) const { return {.type = WAVESCAN_CELL_UNSIGNED, .integer = value}; }
  wavescan_cell operator()(host::Address address) const { return (*this)(address.value); }
  wavescan_cell operator()(double value) const { return {.type = WAVESCAN_CELL_REAL, .real = value}; }
  /// Only a real number that happens to be whole is of this type.
  wavescan_cell operator()(std::int64_t value) const { return (*this)(static_cast<double>(value)); }
  wavescan_cell operator()(std::string_view text) const {
    return {.type = WAVESCAN_CELL_TEXT, .text = texts.emplace_back(text).c_str()};
  }
  wavescan_cell operator()(const std::string& text) const { return (*this)(std::string_view(text)); }
  wavescan_cell operator()(const host::RawJson& json) const {
    return {.type = WAVESCAN_CELL_JSON, .text = texts.emplace_back(json.text).c_str()};
  }
};

}  // namespace

void Cells::add(std::string_view key, const host::Cell& cell) {
  cells_.emplace_back(std::visit(CellConverter{texts_}, cell)).key = key.data();
}

const wavescan_cell& Cells::at(std::string_view key) const {
  const auto found = std::ranges::find(cells_, key, &wavescan_cell::key);
  Expects(found != cells_.end());
  return *found;
}

std::uint64_t Cells::number(std::string_view key) const {
  const wavescan_cell& cell = at(key);
  return cell.type == WAVESCAN_CELL_UNSIGNED ? cell.integer : WAVESCAN_NONE;
}

double Cells::real(std::string_view key) const {
  const wavescan_cell& cell = at(key);
  return cell.type == WAVESCAN_CELL_REAL ? cell.real : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace wavescan::ffi
