#include "../support/support.hpp"

#include <telar/io/dates.hpp>

#include <numeric>

using namespace telar;
using test::message_of;

namespace {

/// The first of a column.
std::string first_of(const std::vector<std::string>& texts) {
    std::vector<std::size_t> lines(texts.size());
    std::iota(lines.begin(), lines.end(), 2);
    return io::parse_dates(texts, "days.csv", lines)[0].text();
}

} // namespace

TEST_CASE("dates are read as people spell them") {
    for (const char* text :
         {"2024-03-05", "2024/3/5", "20240305", "5.3.2024", "05-Mar-2024", "5 March 2024",
          "Mar 5, 2024", "Tuesday, March 5th, 2024", "2024-03-05 00:00:00",
          "2024-03-05T00:00+01:00", "2024-065", "2024-Mar-5", "2024-03-05 12:00 AM"}) {
        CHECK(first_of({text}) == "2024-03-05");
    }
    CHECK(first_of({"03/05/2024", "03/25/2024"}) == "2024-03-05");
    CHECK(first_of({"05/03/2024", "25/03/2024"}) == "2024-03-05");
    for (const char* text : {"1888-03", "188803", "3/1888", "Mar 1888"}) {
        CHECK(first_of({text}) == "1888-03");
    }
    CHECK(first_of({"1961"}) == "1961");
    CHECK(first_of({"2024-03-05T23:30:15-01:00"}) == "2024-03-05T23:30:15");
    CHECK(first_of({"2024-03-05T23:30:15-01:00", "2024-03-05T23:30Z"}) == "2024-03-06T00:30:15");
    CHECK(first_of({"2024-01-01T00:00+01:00", "2024-07-01T00:00+02:00"}) == "2024-01-01");
}

TEST_CASE("dates that are unclear or impossible are refused") {
    CHECK_HAS(message_of([] { first_of({"01/01/2024", "01/02/2024"}); }),
              "days.csv:3: \"01/02/2024\" may have its day or its month first");
    CHECK_HAS(message_of([] { first_of({"13/01/2024", "01/13/2024"}); }),
              "days.csv:3: the calendar has no");
    CHECK_HAS(message_of([] { first_of({"2023-366"}); }), "the calendar has no");
    CHECK_HAS(message_of([] { first_of({"2023-02-29"}); }), "the calendar has no");
    CHECK_HAS(message_of([] { first_of({"2023-02-01", "2023-03"}); }), "not both");
    for (const char* text : {"", "5/3/24", "45356", "2024-03-05 25:00", "Jan-88"}) {
        CHECK_HAS(message_of([&] { first_of({text}); }), "is not a date");
    }
}
