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

TEST_CASE("UTF-16 is refused with the way to mend it") {
  using namespace std::string_view_literals;
  for (const std::string_view csv : {"\xFF\xFEN\0"
                                     "a\0m\0"
                                     "e\0\n\0"sv,
                                     "\0N\0"
                                     "a\0m\0"
                                     "e\0\n"sv})
    CHECK(table_of(csv) == "1: the file is UTF-16 or binary; save it as CSV in UTF-8");
}

TEST_CASE("quotes that rocprofv3 did not double stay in their cell, and never join two rows") {
  CHECK(table_of("Name,Cu_Count\n\"k<\"a\">\",1\n5\" b,2\n") == "k<\"a\">=1;5\" b=2;");
  CHECK(table_of("Name,Cu_Count\n\"a\"b\",1\n\"c\"d\",2\n").starts_with("2: a quote is left open"));
}
