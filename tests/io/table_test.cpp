#include "../support/support.hpp"

#include <telar/io/table.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <sstream>

namespace telar::test {
namespace {

using Values = std::vector<std::vector<double>>;

std::vector<io::Column> positions() {
    return {{{"easting", "x"}, io::Unit::metre}, {{"upward", "z"}, io::Unit::metre}};
}

io::Table read(std::string_view text, bool allow_nan = false) {
    const Folder folder;
    return io::read_table(folder.write("t.csv", text), positions(), allow_nan);
}

TEST_CASE("a table gives the same values however it was saved") {
    for (const std::string text : {
             "x,z\n1.5,-2\n3000,4\n",
             "x,z\n1.5,-2\n3000,4",
             "\xEF\xBB\xBFx,z\r\n1.5,-2\r\n3000,4\r\n",
             "x,z\r1.5,-2\r3000,4\r",
             "Z , EASTING\n-2 , 1.5\n4 , 3000\n",
             "x;z\n1,5;-2\n3000;4\n",
             "sep=;\nx;z\n1.5;-2\n3000;4\n",
             "x\tnote\tz\n1.5\t\t-2\n3000\ta b\t4\n",
             "  x (m)   z [m]\n  1.5  -2\n 3000 \t 4  \n",
             "\"x\",\"z\"\n\"1,5\",\"-2\"\n\"3000\",\"4\"\n",
             "name,x,z\n\"a, \"\"b\"\"\nc\",1.5,-2\n\"#2\",3000,4\n",
             "x,z\n\n1.5,-2\n,\n   \n# a remark\n#7,8\n3000,4\n\n",
             "Survey of 2024\nOrigin,10,20\n\nx,z\n---,---\n1.5,-2\n3000,4\n",
             "# x z\n1.5 -2\n3000 4\n",
             "# z,x\nx,z\n1.5,-2\n3000,4\n",
             "x_m,x_error,Upward (m a.s.l.)\n1.5,9,-2\n3000,9,4\n",
             "x,z\nm,(metres)\n1.5,-2\n3000,4\n",
             "x,z,\n1.5,-2,\n3000,4\n",
             ",x,z\n0,+1.5,−2\n1,3.0D+03,.4d1\n",
             "x,easting,z\n9,1.5,-2\n9,3000,4\n",
         }) {
        CAPTURE(text);
        CHECK(read(text).columns == Values{{1.5, 3000}, {-2, 4}});
    }
}

TEST_CASE("a bad or ambiguous table is refused with its line and the cause") {
    const std::vector<std::pair<std::string, const char*>> cases{
        {"", "t.csv:1: the file is empty"},
        {"1,2\n3,4\n", "t.csv:1: no column named easting or x"},
        {"1,2\nx,z\n3,4\n", "t.csv:1: no column named easting or x"},
        {"Title\nx,depth\n1,2\n", "t.csv:2: no column named upward or z"},
        {"x,z,X\n1,2,3\n", "t.csv:1: two columns are named \"x\""},
        {"x (km),z\n1,2\n", "t.csv:1: easting must be in m"},
        {"x z_ft\n1 2\n", "t.csv:1: upward must be in m"},
        {"x z [fathom]\n1 2\n", "t.csv:1: upward must be in m"},
        {"x,z\nm,ft\n1,2\n", "t.csv:2: upward must be in m"},
        {"x z\n# km m\n1 2\n", "t.csv:2: easting must be in m"},
        {"x,z\n1,2\n3\n", "t.csv:3: 1 fields where the header has 2"},
        {"x,z\n1,234,5\n", "t.csv:2: 3 fields where the header has 2"},
        {"x,z,note\n1,2,\n1,234,5,\n", "t.csv:3: 4 fields where the first row has 3"},
        {"x,z\n\"1,234\",5\n", "t.csv:2: the ',' in \"1,234\" may mark decimals or thousands"},
        {"x;z\n1.234;5\n", "t.csv:2: the '.' in \"1.234\" may mark decimals or thousands"},
        {"x;z\n1.234;5\n1;2,5\n", R"(t.csv:3: "2,5" has a comma but "1.234" on line 2)"},
        {"x,z\n1,\n", "t.csv:2: upward is empty"},
        {"x,z\n1,nan\n", "t.csv:2: upward is \"nan\""},
        {"x,z\n1,1e999\n", "t.csv:2: upward is \"1e999\""},
        {"x,z\n1,2 km\n", "t.csv:2: upward is \"2 km\""},
        {"x,z\n+-1,2\n", "t.csv:2: easting is \"+-1\""},
        {"x,z\n#N/A,2\n", "t.csv:2: easting is \"#N/A\""},
        {"name,x,z\n#1,2,3\n", "t.csv:2: \"#1\" may be a label"},
        {"name,x,z\na,1,2\nTotal,1,2\n", "t.csv:3: this looks like a row of totals"},
        {"name,x,z\n\"a,1,2\nb,3,4\n", "t.csv:2: a quote is never closed"},
        {"name,x,z\n\"a,1,2\n\"b,3,4\n", "t.csv:2: text follows a closing quote"},
        {std::string("x\0,\0z\0", 6), "t.csv: this is not plain text"},
    };
    for (const auto& each : cases) {
        CHECK_HAS(message_of([&] { read(each.first); }), each.second);
    }
}

TEST_CASE("one plain decimal settles what the marks of a table mean") {
    CHECK(read("x;z\n1,234;0,5\n").columns == Values{{1.234}, {0.5}});
    CHECK(read("x,z\n1.234,5\n").columns == Values{{1.234}, {5}});
}

TEST_CASE("table rows know their lines") {
    CHECK(read("# title\r\nx,z\r\n\r\n1,2\r\n# gap\r\n3,4\r\n").lines ==
          std::vector<std::size_t>{4, 6});
    CHECK(read("x,z\n").rows() == 0);
}

TEST_CASE("gaps in a table are NaN where that is allowed, but infinity never is") {
    const io::Table table = read("x,z\n1,nan\n2,\n3,NA\n", true);
    CHECK(table.columns[0] == std::vector<double>{1, 2, 3});
    CHECK(std::ranges::all_of(table.columns[1], [](double value) { return std::isnan(value); }));
    CHECK_THROWS_AS(read("x,z\n1,inf\n", true), InputError);
}

TEST_CASE("a table that cannot be read is named") {
    const Folder folder;
    CHECK_HAS(message_of([&] { io::read_table(folder / "none", positions()); }),
              "none: cannot read: No such file");
    CHECK_HAS(message_of([&] { io::read_table(folder.path(), positions()); }), "Is a directory");
}

TEST_CASE("a table is read from a pipe") {
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    REQUIRE(write(ends[1], "x,z\n1,2\n", 8) == 8);
    close(ends[1]);
    CHECK(io::read_table("/dev/fd/" + std::to_string(ends[0]), positions()).columns ==
          Values{{1}, {2}});
    close(ends[0]);
}

TEST_CASE("a table is written as plain CSV") {
    const Values rows{{0.1, -std::nan("")}, {-3, 1e100}};
    std::ostringstream text;
    io::write_table(text, std::vector<std::string>{"a", "b"}, 2,
                    [&](std::size_t row, std::size_t column) { return rows[row][column]; });
    CHECK(text.str() == "a,b\n0.1,nan\n-3,1e+100\n");
}

TEST_CASE("any finite numbers come back from a table bit for bit") {
    std::mt19937_64 random(1);
    for (const std::size_t rows : {0, 1, 5000}) {
        Values values(2, std::vector<double>(rows));
        for (auto& column : values) {
            std::ranges::generate(column, [&] {
                const auto value = std::bit_cast<double>(std::uint64_t{random()});
                return std::isfinite(value) ? value : 5e-324;
            });
        }
        std::ostringstream text;
        io::write_table(text, std::vector<std::string>{"x", "z"}, rows,
                        [&](std::size_t row, std::size_t column) { return values[column][row]; });
        CHECK(read(text.str()).columns == values);
    }
}

TEST_CASE("a damaged table is read or refused, and nothing else") {
    constexpr std::string_view letters = "\",;\t \n\r#-+.(e1";
    std::mt19937 random(2);
    for (int trial = 0; trial < 300; ++trial) {
        std::string text = "name,x (m),z\n\"a\",1.5,2\nb,3,4\n";
        for (int change = 0; change < 3; ++change) {
            text[random() % text.size()] = letters[random() % letters.size()];
        }
        CAPTURE(text);
        CHECK_NOTHROW(message_of([&] { read(text); }));
    }
}

} // namespace
} // namespace telar::test
