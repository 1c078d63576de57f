#include "bodies.hpp"

#include <bit>
#include <cmath>
#include <random>

namespace telar::test {
namespace {

struct Bytes {
    bool big_endian = false;
    std::string text{};

    template <class T>
    Bytes& put(T value) {
        auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
        if (big_endian) {
            std::ranges::reverse(raw);
        }
        text.append(raw.data(), raw.size());
        return *this;
    }
};

/// One of gas, two of dark matter and a star. The mass of dark matter suits a table.
Bodies sample() {
    return {{0.5, 2, 2, 0.25},
            {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {-1, -2, -3}},
            {{0.5, 0, 1}, {0, 1.5, 0}, {2, 0, 0}, {0, -4, 0}},
            {4000000000, 3, 2, 1},
            {0, 1, 1, 4},
            1.5};
}

struct Gadget {
    bool big_endian = false, labelled = false, doubles = false, long_ids = false;
    std::int32_t files = 1;
    double box_size = 0;

    std::string record(const std::string& label, const std::string& content) const {
        const auto framed = [&](const std::string& part) {
            const std::string marker = Bytes{big_endian}.put<std::uint32_t>(part.size()).text;
            return marker + part + marker;
        };
        const std::string length = Bytes{big_endian}.put<std::uint32_t>(content.size() + 8).text;
        return (labelled ? framed(label + length) : "") + framed(content);
    }

    std::string header(const Bodies& bodies, std::size_t first, std::size_t last) const {
        Bytes head{big_endian};
        const auto put_counts = [&](std::span<const std::uint8_t> types) {
            for (int type = 0; type < 6; ++type) {
                head.put<std::uint32_t>(std::ranges::count(types, type));
            }
        };
        put_counts(std::span(bodies.types).subspan(first, last - first));
        head.put(0.0).put(2.0).put(std::array<char, 32>{}).put(bodies.time).put(0.0).put(0).put(0);
        put_counts(bodies.types);
        head.put(0).put(files).put(box_size).text.resize(256);
        return record("HEAD", head.text);
    }

    std::string file(const Bodies& bodies, std::size_t first = 0, std::size_t last = 4) const {
        Bytes x{big_endian};
        Bytes v{big_endian};
        Bytes ids{big_endian};
        Bytes masses{big_endian};
        const auto put = [&](Bytes& block, double value) {
            doubles ? block.put(value) : block.put(static_cast<float>(value));
        };
        for (std::size_t body = first; body < last; ++body) {
            for (int axis = 0; axis < 3; ++axis) {
                put(x, bodies.positions[body][axis]);
                put(v, bodies.velocities[body][axis]);
            }
            long_ids ? ids.put(bodies.ids[body]) : ids.put<std::uint32_t>(bodies.ids[body]);
            if (bodies.types[body] != 1) {
                put(masses, bodies.masses[body]);
            }
        }
        return header(bodies, first, last) + (labelled ? record("INFO", "abc") : "") +
               record("POS ", x.text) + record("VEL ", v.text) + record("ID  ", ids.text) +
               (masses.text.empty() ? "" : record("MASS", masses.text));
    }
};

std::string tipsy(const Bodies& bodies, bool big_endian, const std::string& padding) {
    Bytes out{big_endian};
    out.put(bodies.time).put(4).put(3).put(1).put(2).put(1).text += padding;
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        const Point& x = bodies.positions[body];
        const Point& v = bodies.velocities[body];
        for (const double value : {bodies.masses[body], x[0], x[1], x[2], v[0], v[1], v[2]}) {
            out.put(static_cast<float>(value));
        }
        if (bodies.types[body] != 1) {
            out.put(99.0F).put(99.0F);
        }
        out.put(bodies.types[body] == 4 ? 0.125F : 0.25F);
        if (bodies.types[body] == 0) {
            out.put(99.0F);
        }
        out.put(-static_cast<float>(body));
    }
    return out.text;
}

io::BodyFile check_file(const std::filesystem::path& path, const Bodies& expected) {
    io::BodyFile file = io::read_bodies(path);
    check_same_state(file.bodies, expected);
    CHECK(file.bodies.ids == expected.ids);
    CHECK(file.bodies.types == expected.types);
    CHECK(file.bodies.time == expected.time);
    return file;
}

TEST_CASE("Gadget files are read in every layout") {
    const Folder folder;
    for (int bits = 0; bits < 32; ++bits) {
        CAPTURE(bits);
        const auto bit = [&](int place) { return (bits >> place & 1) != 0; };
        const Gadget format{bit(0), bit(1), bit(2), bit(3)};
        Bodies bodies = sample();
        bodies.ids[1] += format.long_ids ? std::int64_t{1} << 62 : 0;
        bodies.positions[0][0] = format.doubles ? 0.1 : 1;
        const std::string tail = bit(4) ? format.record("U   ", "1234") + "\n" : "";
        CHECK_FALSE(
            check_file(folder.write("a.csv", format.file(bodies) + tail), bodies).cosmological);
    }
    CHECK(io::read_bodies(folder.write("a", Gadget{.box_size = 10}.file(sample()))).cosmological);
    check_file(folder.write("a", Gadget{}.header({}, 0, 0)), {});
}

TEST_CASE("a set of Gadget files is read whole, by any of its names") {
    const Folder folder;
    const Gadget format{.files = 3};
    folder.write("snap.0", format.file(sample(), 0, 2));
    folder.write("snap.1", format.file(sample(), 2, 2));
    CHECK_HAS(refusal(folder / "snap.0"), "snap.2 is missing");
    folder.write("snap.2", format.file(sample(), 3, 4));
    CHECK_HAS(refusal(folder / "snap.0"), "totals by type");
    folder.write("snap.2", format.file(sample(), 2, 4));
    for (const char* name : {"snap", "snap.0", "snap.2"}) {
        check_file(folder / name, sample());
    }
    CHECK_HAS(refusal(folder.write("renamed", folder.read("snap.0"))), "cannot be found");
}

// The files hold the sample as h5py wrote it, with a mass table and a periodic box: the first in
// big-endian numbers of 32 bits, the second in little-endian ones of 64.
TEST_CASE("a set of HDF5 files from another program is read") {
    if (!std::filesystem::exists("tests/io/data")) {
        skip("not in the source folder");
    } else if (has_module("hdf5")) {
        CHECK(check_file("tests/io/data/set", sample()).cosmological);
        check_file("tests/io/data/set.1.hdf5", sample());
    }
}

TEST_CASE("Tipsy files are read in either byte order, with any padding") {
    const Folder folder;
    Bodies bodies = sample();
    bodies.ids.clear();
    for (const bool big_endian : {false, true}) {
        for (const std::string& padding : {std::string(), std::string(4, 0), std::string("junk")}) {
            for (const char* stray : {"", "\n"}) {
                const auto path = folder.write("a", tipsy(bodies, big_endian, padding) + stray);
                CHECK(check_file(path, bodies).softening == std::array{0.125, 0.25});
            }
        }
    }
}

TEST_CASE("bad values in binary files are refused with their row and column") {
    const Folder folder;
    Bodies bodies = sample();
    bodies.masses[3] = -1;
    CHECK_HAS(refusal(folder.write("a", Gadget{}.file(bodies))), "a: row 4 (id 1): m is -1");
    bodies.velocities[1][2] = std::nan("");
    CHECK_HAS(refusal(folder.write("a", tipsy(bodies, true, ""))), "a: row 2 (id 1): vz is nan");
    if (has_module("hdf5")) {
        io::write_bodies(folder / "a.h5", bodies);
        CHECK_HAS(refusal(folder / "a.h5"), "a.h5: row 2 (id 3): vz is nan");
    }
}

TEST_CASE("counts that the file cannot hold are refused") {
    const Folder folder;
    const std::string many = Bytes{}.put(2000000000).text;
    CHECK_HAS(refusal(folder.write("a", Gadget{}.file(sample()).replace(8, 4, many))),
              "the POS block has 48 bytes");
    std::string file = tipsy(sample(), false, "");
    CHECK_HAS(refusal(folder.write("a", file.replace(8, 4, many))), "counts 2000000000 bodies");
    CHECK_HAS(refusal(folder.write("a", file.replace(20, 4, Bytes{}.put(1999999998).text))),
              "but the file has 192");
}

TEST_CASE("a binary file that is cut short or damaged gives bodies or an input error") {
    const Folder folder;
    std::mt19937 random(1);
    for (const std::string& whole :
         {Gadget{}.file(sample()), Gadget{true, true}.file(sample()), tipsy(sample(), true, "")}) {
        for (std::size_t size = 0; size < whole.size(); ++size) {
            CHECK_THROWS_AS(io::read_bodies(folder.write("a", whole.substr(0, size))), InputError);
            std::string damaged = whole;
            damaged[size] = static_cast<char>(random());
            CHECK_NOTHROW(refusal(folder.write("a", damaged)));
        }
    }
}

} // namespace
} // namespace telar::test
