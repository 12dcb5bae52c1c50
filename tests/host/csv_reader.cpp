#include "host/text/csv_reader.hpp"

#include <doctest/doctest.h>

#include "core/base/text.hpp"

using namespace wavescan;
using namespace wavescan::host;

namespace {

/// The columns Name and Cu_Count as "name=count;", and then any error. It must not depend on the size of the chunks.
std::string table_of(std::string_view csv) {
  std::string first;
  for (const std::size_t chunk : {csv.size(), std::size_t{1}, std::size_t{5}}) {
    std::string seen;
    const auto take = [&](const CsvReader::Row& row) -> CsvResult<> {
      const CsvResult<std::uint64_t> count = row.number(1);
      seen.append(row.text(0)).append("=").append(count ? std::to_string(*count) : "?").append(row.text(2)).append(";");
      return {};
    };
    CsvReader reader({{"Name"}, {"Cu_Count"}, {"Extra", false}});
    CsvResult<> result;
    for (std::string_view rest = csv; result && !rest.empty(); rest = after(rest, chunk))
      result = reader.feed(gsl::as_bytes(gsl::span(first_of(rest, chunk))), false, take);
    if (result) result = reader.feed({}, true, take);
    if (!result) seen += std::to_string(result.error().line) + ": " + result.error().cause;
    if (chunk == csv.size()) first = seen;
    CHECK(seen == first);
  }
  return first;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian}) bytes += static_cast<char>(high ? unit >> 8U : unit & 0xFFU);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a CSV file reads the same however a spreadsheet saved it") {
  for (const std::string_view csv : {
           "Name,Cu_Count\na,1\nb c,1280\n",
           "\xEF\xBB\xBF\"Name\",\"Cu_Count\"\r\n\"a\",1\r\n\"b c\",\"1,280\"",
           "sep=;\rcu count;NAME\r1,0;a\r1.280;b c\r",
           "Agents of \"one host\n\nOther\tName\tCu_Count\t\t\n\ta\t1.0\n\t\t\t\t\n\tb c\t0x500\t\t\n",
           "Name | Cu_Count\n a | '1 \n# a remark\nName | Cu_Count\n \"b c\" | 1\u202F280\n\x1A",
           "Name,Cu_Count,Extra\na,\"=\"\"1\"\"\"\nb c,\"1,280.00\",\n",
       }) {
    CAPTURE(std::string(csv));
    CHECK(table_of(csv) == "a=1;b c=1280;");
  }
  for (const bool big_endian : {false, true}) {
    CHECK(table_of(as_utf16(u"\uFEFFName\tCu_Count\r\né€\U0001F600\t1\r\n", big_endian)) == "é€\U0001F600=1;");
    CHECK(table_of(as_utf16(u"Name,Cu_Count\na,1", big_endian)) == "a=1;");
  }
  CHECK(table_of("Extra,Name,Cu_Count\nx,\"v0, \"\"v1\"\"\nv2\",18446744073709551615\n") ==
        "v0, \"v1\"\nv2=18446744073709551615x;");
}

TEST_CASE("a number that may have lost its meaning is refused") {
  for (const std::string number :
       {"", "1.8E+19", "1.000", "1,000", "1.5", "12,34", "-1", "18446744073709551616", "1 2", "0,280", ".0", "1,28x"}) {
    CAPTURE(number);
    CHECK(table_of("Name;Cu_Count\na;" + number + "\n") == "a=?;");
  }
  CHECK(table_of("Name,Cu_Count\na,\"1,000\"\nb,1000.000\n") == "a=1000;b=1000;");
}

TEST_CASE("a damaged CSV file gives its rows up to the damage, and then the line") {
  CHECK(table_of("") == "1: no header with the column Name");
  CHECK(table_of("title\nName,Count\na,1\n") == "1: no header with the column Cu_Count");
  CHECK(table_of("Name,Cu_Count,name\n") == "1: the header has the column Name twice");
  CHECK(table_of("Name,Cu_Count\r\n\"a\nb\",1\r\nc,d,2\n").starts_with("a\nb=1;4: the row has more cells"));
  CHECK(table_of("Name,Cu_Count,Extra\na,1,\nb,12") == "a=1;3: the file ends inside a row");
  CHECK(table_of("Name,Cu_Count\na,1\n\"b,2\n") == "a=1;3: the file ends inside a quoted cell");
  CHECK(table_of("Name,Cu_Count\n\"" + std::string(CsvReader::longest_row + 1, 'x'))
            .starts_with("2: a row is longer than 1 MiB"));
  CHECK(table_of(std::string(1000, '\n') + "Name,Cu_Count\n") == "1: no header with the column Name");
}
