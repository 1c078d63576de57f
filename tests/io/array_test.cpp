#include "../support/support.hpp"

#include <telar/io/array.hpp>

#include <sstream>

using namespace telar;
using namespace telar::test;
using namespace std::string_literals;

namespace {

std::vector<double> numbers_in(const std::string& content) {
    const Folder folder;
    const Buffer<double> numbers = io::ArrayFile::open(folder.write("matrix", content))->read();
    return {numbers.begin(), numbers.end()};
}

std::string npy(const std::string& type, const char* fortran, const char* shape,
                const std::string& data) {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

using Numbers = std::vector<double>;

} // namespace

TEST_CASE(".npy is read in either order, byte order and type") {
    CHECK(numbers_in(npy("|i1", "False", "2, 3", "\1\2\3\4\5\xff")) == Numbers{1, 2, 3, 4, 5, -1});
    CHECK(numbers_in(npy("|u1", "True", "2, 3", "\1\2\3\4\5\6")) == Numbers{1, 3, 5, 2, 4, 6});
    CHECK(numbers_in(npy("|u1", "True", "2, 3, 2", "\0\1\2\3\4\5\6\7\10\11\12\13"s)) ==
          Numbers{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
    CHECK(numbers_in(npy(">i2", "False", "1, 1", "\1\2")) == Numbers{258});
    CHECK(numbers_in(npy(">c8", "True", "1, 1", "\x3f\x80\0\0\xc0\0\0\0"s)) == Numbers{1, -2});
    CHECK_HAS(message_of([] { numbers_in(npy("<f8", "False", "9, 9", "short")); }),
              "5 of 648 bytes");
    CHECK_HAS(message_of([] { numbers_in(npy("<U1", "False", "1, 1", "text")); }),
              "are not whole, real or complex");
    CHECK_HAS(message_of([] { numbers_in(npy("<f8", "False", "4294967296, 4294967296", "")); }),
              "limit");
}

TEST_CASE("Matrix Market files are read in every form") {
    const auto read = [](const std::string& rest) {
        return numbers_in("%%MatrixMarket matrix " + rest);
    };
    CHECK(read("array real general\r\n% note\r\n\r\n2 2\r\n1\r\n2\r\n3\r\n4D0") ==
          Numbers{1, 3, 2, 4});
    CHECK(read("Array Integer Symmetric\n2 2\n1\n2\n3\n") == Numbers{1, 2, 2, 3});
    CHECK(read("array real skew-symmetric\n2 2\n5\n") == Numbers{0, -5, 5, 0});
    CHECK(read("coordinate pattern symmetric\n2 2 2\n1 2\n2 2\n") == Numbers{0, 1, 1, 1});
    CHECK(read("coordinate real general\n1 1 2\n1 1 .5\n1 1 2\n") == Numbers{2.5});
    CHECK(read("coordinate complex hermitian\n2 2 1\n2 1 1 2\n") ==
          Numbers{0, 0, 1, -2, 1, 2, 0, 0});
    for (const auto& [rest, cause] :
         {std::pair("coordinate real general\n2 2 1\n0 1 1\n", ":3: row 0, column 1 is outside"),
          {"coordinate real general\n2 2 2\n1 1 1\n", "ends where an entry"},
          {"coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n",
           ":4: a matrix with a symmetry lists one triangle"},
          {"array real general\n1 1\nnan\n", ":3: \"nan\" is not a finite number"},
          {"array real general\n1 1\n1\n2\n", "more entries"},
          {"array real general\n90000 90000\n1\n", "too short"}}) {
        const std::string text = rest;
        const std::string message = message_of([&] { read(text); });
        CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
    }
}

TEST_CASE("arrays read back as they were written") {
    const Numbers numbers{0.1, -1e-300, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1.0 / 3};
    for (const auto write : {io::write_npy, io::write_matrix_market}) {
        for (const io::ArrayShape& shape : {io::ArrayShape{{3, 4}}, io::ArrayShape{{2, 3}, true}}) {
            std::ostringstream stream;
            write(stream, shape, numbers);
            CHECK(numbers_in(stream.str()) == numbers);
        }
    }
}
