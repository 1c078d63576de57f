#include "program.hpp"

#include <telar/io/array.hpp>

using namespace telar;
using namespace telar::test;

namespace {

struct Matrices : Workshop {
    Matrices() { write("a.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n"); }

    void check(const char* name, const std::vector<std::size_t>& sides,
               const std::vector<double>& exact) const {
        const auto file = io::ArrayFile::open(path() / name);
        const Buffer<double> numbers = file->read();
        CHECK(file->shape.sides == sides);
        REQUIRE(numbers.size() == exact.size());
        for (std::size_t at = 0; at < exact.size(); ++at) {
            CHECK(std::abs(numbers[at] - exact[at]) < 2e-15);
        }
    }
};

} // namespace

TEST_CASE("the matrix commands write their functions") {
    const Matrices shop;
    const double c = std::cos(2);
    const double s = std::sin(2);
    REQUIRE(shop.telar("matrix exp a.mtx --times -2j -o u.npy --report r.json", mpirun(2)).status ==
            0);
    shop.check("u.npy", {2, 2}, {c, 0, 0, -s, 0, -s, c, 0});
    CHECK(shop.json("r.json")["choices"]["symmetry"] == "symmetric");
    CHECK(shop.json("r.json")["result"]["products"] == 6);
    REQUIRE(shop.telar("matrix cos a.mtx --times 2 -o c.mtx --sin s.npy").status == 0);
    shop.check("c.mtx", {2, 2}, {c, 0, 0, c});
    shop.check("s.npy", {2, 2}, {0, s, s, 0});
    REQUIRE(
        shop.telar("matrix poly a.mtx --coefficients -1,1/2,3 --coefficients 7 -o p.npy").status ==
        0);
    shop.check("p.npy", {2, 2, 2}, {2, 0.5, 0.5, 2, 7, 0, 0, 7});
    REQUIRE(shop.telar("matrix poly p.npy --coefficients 0,0,1 --chebyshev -2,2 -o t.npy").status ==
            0);
    shop.check("t.npy", {2, 2, 2}, {1.125, 1, 1, 1.125, 23.5, 0, 0, 23.5});
    CHECK_HAS(shop.telar("matrix poly a.mtx --coefficients 1e-1+2i,-i").output,
              "2 2\n0.1 2\n0 -1\n");
}

TEST_CASE("they refuse bad input, and leave the output as it was") {
    const Matrices shop;
    shop.write("out.npy", "kept");
    shop.write("wide.mtx", "%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
    shop.write("huge.mtx", "%%MatrixMarket matrix coordinate real general\n900000 900000 0\n");
    for (const auto& [arguments, status, cause] :
         {std::tuple("exp wide.mtx", 2, "not that of a square matrix"),
          {"exp huge.mtx", 2, "bytes on each rank"},
          {"poly a.mtx", 2, "--coefficients"},
          {"poly a.mtx --coefficients 1,nan", 2, "\"nan\" is not a finite"},
          {"exp a.mtx --times 800", 3, "overflows"},
          {"exp a.mtx --tile 0", 2, "tile"},
          {"exp prisms.csv", 2, "MatrixMarket"}}) {
        const Outcome outcome = shop.telar(std::string("matrix ") + arguments + " -o out.npy");
        CHECK(outcome.status == status);
        CHECK_MESSAGE(outcome.output.find(cause) != std::string::npos, outcome.output);
    }
    CHECK(shop.read("out.npy") == "kept");
}
