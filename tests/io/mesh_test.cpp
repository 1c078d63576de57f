#include "../geometry/shapes.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>
#include <telar/io/mesh.hpp>

#include <fmt/core.h>

#include <bit>

using namespace telar;
using namespace telar::test;

namespace {

template <class... Numbers>
std::string bytes(std::endian order, Numbers... numbers) {
    const auto one = [order](auto number) {
        auto raw = std::bit_cast<std::array<char, sizeof(number)>>(number);
        if (order != std::endian::native) {
            std::ranges::reverse(raw);
        }
        return std::string(raw.begin(), raw.end());
    };
    return (one(numbers) + ...);
}

constexpr std::endian little = std::endian::little;

Mesh parse(std::string_view name, std::string_view content) {
    const Folder folder;
    return io::read_mesh(folder.write(name, content));
}

std::string refusal(std::string_view name, std::string_view content) {
    return message_of([&] { parse(name, content); });
}

struct Sample {
    std::string name, content;
    bool binary = false;
};

/// The one triangle (0, 0, 0), (2, 0, 0), (0, 3, −1), in every dialect.
std::vector<Sample> samples() {
    using std::int64_t;
    std::vector<Sample> all{
        {"a.STL",
         " SOLID\nFACET NORMAL nan nan nan\n outer loop\n\tvertex 0 0 0\nvertex +2.0E+00 0 0\n"
         "vertex 0 3 -1\nendloop\nendfacet\nendsolid x\n"},
        {"b.stl",
         fmt::format("{:80}", "solid but binary") + bytes(little, 1, 0.F, 0.F, 0.F, 0.F, 0.F, 0.F,
                                                          2.F, 0.F, 0.F, 0.F, 3.F, -1.F, short{0}),
         true},
        {"a.obj", "\xEF\xBB\xBFv 0 0 0 1\nmtllib a.mtl\nv 2 0 0 # note\nvt 0 0\nvn 0 0 1\nl 1 2\n"
                  "f -2/1/1 2//1 \\\n 3/1\nv 0 3 -1 .5 .5 .5"},
        {"a.off",
         "# note\nCOFF\n\n3 1 0\n0 0 0 9 9 9 1\n2 0 0 9 9 9 1\n0 3 -1 9 9 9 1\n3 0 1 2 255 0 0\n"},
        {"b.Off", "OFF3 1 0\n0 0 0\n2 0 0\n0 3 -1\n3 0 1 2"},
        {"a.ply",
         "ply\nformat ascii 1.0\ncomment\nelement face 1\nproperty list uchar float uv\n"
         "property list uint8 int32 vertex_index\nelement vertex 3\nproperty float z\n"
         "property float y\nproperty float x\nend_header\n2 .5 .5 3 0 1 2\n0 0 0\n0 0 2\n-1 3 0\n"},
        {"a.msh",
         "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Notes\n$Nodes\n$EndNotes\n$Nodes\n3\n900 0 0 0\n"
         "2 2 0 0\n50 0 3 -1\n$EndNodes\n$Elements\n3\n1 15 0 2\n2 1 2 4 4 2 50\n"
         "3 9 0 900 2 50 2 2 2\n$EndElements\n"},
        {"b.msh",
         "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n2 3 2 900\n0 1 0 1\n900\n0 0 0\n2 1 1 "
         "2\n2\n50\n"
         "2 0 0 .5 .5\n0 3 -1 .5 .5\n$EndNodes\n$Elements\n2 2 1 2\n3 1 4 1\n1 2 2 2 2\n2 1 2 1\n"
         "2 900 2 50\n$EndElements\n"}};
    for (const std::endian order : {little, std::endian::big}) {
        const auto vertex = [&](double x, float y, short z) { return bytes(order, x, 'c', y, z); };
        all.push_back({"b.ply",
                       fmt::format("ply\r\nformat binary_{}_endian 1.0\r\n",
                                   order == little ? "little" : "big") +
                           "element vertex 3\nproperty double x\nproperty uchar red\nproperty "
                           "float y\nproperty short z\n"
                           "element edge 1\nproperty int length\nelement face 1\nproperty list "
                           "ushort uint vertex_indices\n"
                           "end_header\r\n" +
                           vertex(0, 0, 0) + vertex(2, 0, 0) + vertex(0, 3, -1) +
                           bytes(order, 7, short{3}, 0, 1, 2),
                       true});
        all.push_back(
            {"c.msh",
             "$MeshFormat\n2.2 1 8\n" + bytes(order, 1) + "\n$EndMeshFormat\n$Nodes\n3\n" +
                 bytes(order, 1, 0., 0., 0., 2, 2., 0., 0., 3, 0., 3., -1.) +
                 "\n$EndNodes\n$Elements\n3\n" +
                 bytes(order, 15, 2, 0, 1, 1, 2, 2, 2, 1, 2, 3, 0, 5, 1, 2, 3) + "\n$EndElements\n",
             true});
        const auto wide = [&](auto... numbers) { return bytes(order, int64_t{numbers}...); };
        all.push_back({"d.msh",
                       "$MeshFormat\n4.1 1 8\n" + bytes(order, 1) + "\n$EndMeshFormat\n$Nodes\n" +
                           wide(1, 3, 1, 3) + bytes(order, 2, 1, 0) + wide(3, 1, 2, 3) +
                           bytes(order, 0., 0., 0., 2., 0., 0., 0., 3., -1.) +
                           "\n$EndNodes\n$Elements\n" + wide(1, 1, 1, 1) + bytes(order, 2, 1, 2) +
                           wide(1, 1, 1, 2, 3) + "\n$EndElements\n",
                       true});
    }
    return all;
}

std::string with_line_ends(std::string_view text, std::string_view ending) {
    std::string result;
    for (const char& letter : text) {
        result += letter == '\n' ? ending : std::string_view(&letter, 1);
    }
    return result;
}

} // namespace

TEST_CASE("every dialect of mesh file gives the same triangle, with any line ends") {
    for (const Sample& sample : samples()) {
        for (const char* ending : {"\n", "\r\n", "\r"}) {
            CAPTURE(sample.name);
            const Mesh mesh =
                parse(sample.name,
                      sample.binary ? sample.content : with_line_ends(sample.content, ending));
            REQUIRE(mesh.triangles.size() == 1);
            CHECK(mesh.corners(0) == std::array<Point, 3>{{{0, 0, 0}, {2, 0, 0}, {0, 3, -1}}});
            CHECK(mesh.tags.empty());
            CHECK(mesh.faces.empty());
        }
    }
}

TEST_CASE("a mesh file that is cut short or damaged is refused, or read with sound indices") {
    const Folder folder;
    std::mt19937 random(9);
    for (const Sample& sample : samples()) {
        for (std::size_t at = 0; at < sample.content.size(); at += 1 + random() % 3) {
            std::string damaged = sample.content;
            damaged[at] = std::string_view("9-\n \xff")[random() % 5];
            for (const std::string& content : {damaged, sample.content.substr(0, at)}) {
                const auto path = folder.write(sample.name, content);
                try {
                    const Mesh mesh = io::read_mesh(path);
                    REQUIRE(std::ranges::max(mesh.triangles.at(0)) < mesh.vertices.size());
                } catch (const InputError& error) {
                    REQUIRE(std::string_view(error.what()).starts_with(path.string()));
                }
                std::filesystem::remove(path); // overwriting makes some file systems wait
            }
        }
    }
}

TEST_CASE("polygons are cut within their outline, and their triangles know their face") {
    // An L with a corner on one side, and a dart, from each of their corners in turn.
    const std::string vertices = "v 0 0 0\nv 1 0 0\nv 3 0 0\nv 3 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n"
                                 "v 0 0 1\nv 9 1 1\nv 0 2 1\nv 5 1 1\n";
    for (int start = 0; start < 7; ++start) {
        std::string faces;
        for (const auto& [first, count] : {std::pair(1, 7), std::pair(8, 4)}) {
            faces += "\nf";
            for (int corner = 0; corner < count; ++corner) {
                faces += fmt::format(" {}", first + (start + corner) % count);
            }
        }
        const Mesh mesh = parse("a.obj", vertices + faces);
        CHECK(mesh.faces == std::vector<std::uint32_t>{0, 0, 0, 0, 0, 1, 1});
        CHECK(summarise(mesh).area == 5 + 4);
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            CHECK(area_vector(mesh, triangle).z > 0);
        }
    }
}

TEST_CASE("groups of faces become tags") {
    using Names = std::map<std::int32_t, std::string>;
    const Mesh obj =
        parse("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\no unused\ng left ear\nf 1 2 3\n"
                       "o skin\nf 1 2 3\ng left ear\nf 1 2 3\n");
    CHECK(obj.tags == std::vector{0, 1, 2, 1});
    CHECK(obj.tag_names == Names{{1, "left ear"}, {2, "skin"}});
    const Mesh gmsh = parse(
        "a.msh", "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 40 \"soft wall\"\n1 "
                 "40 \"rim\"\n"
                 "$EndPhysicalNames\n$Entities\n1 1 2 0\n1 0 0 0 0\n1 0 0 0 1 1 1 1 9 2 1 -1\n"
                 "1 0 0 0 1 1 1 2 40 41 1 1\n2 0 0 0 1 1 1 0 0\n$EndEntities\n$Nodes\n1 4 1 4\n2 1 "
                 "0 4\n1\n2\n3\n4\n"
                 "0 0 0\n1 0 0\n1 1 0\n0 1 0\n$EndNodes\n$Elements\n2 2 1 2\n2 1 3 1\n1 1 2 3 4\n2 "
                 "2 2 1\n2 1 2 3\n"
                 "$EndElements\n");
    CHECK(gmsh.tags == std::vector{40, 40, 0});
    CHECK(gmsh.tag_names == Names{{40, "soft wall"}});
}

TEST_CASE("a written mesh reads back with every bit, and with its groups") {
    std::mt19937 random(10);
    Mesh mesh = moved(spiky(geodesic_sphere(2), random), {1e6, 0, 0});
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        mesh.tags.push_back(triangle / 9 % 2 == 0 ? 70 : 3);
    }
    mesh.tag_names = {{70, "left ear"}, {3, "skin"}};
    const Folder folder;
    for (const std::string name : {"a.ply", "a.MSH", "a.obj", "a.stl", "a.off"}) {
        CAPTURE(name);
        io::write_mesh(folder / name, mesh);
        const Mesh back = io::read_mesh(folder / name);
        REQUIRE(back.triangles.size() == mesh.triangles.size());
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            REQUIRE(back.corners(triangle) == mesh.corners(triangle));
            if (name != "a.off") {
                REQUIRE(back.tag_names.at(back.tags.at(triangle)) ==
                        mesh.tag_names[mesh.tags[triangle]]);
            }
        }
        CHECK((back.tags == mesh.tags) == (name == "a.ply" || name == "a.MSH"));
    }
    CHECK_HAS(message_of([&] { io::write_mesh(folder / "a.csv", mesh); }), ".msh or .vtu");
}

TEST_CASE("a bad mesh file is refused with its line and the cause") {
    const std::string obj = "v 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\n";
    const std::string msh = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n";
    CHECK_HAS(message_of([] { io::read_mesh("absent.ply"); }), "absent.ply: cannot read");
    CHECK_HAS(refusal("a.step", "x"), "a.step: a mesh must be");
    CHECK_HAS(refusal("a.stl", ""), "a.stl: the file is empty");
    CHECK_HAS(refusal("a.obj", obj), "no triangles");
    CHECK_HAS(refusal("a.obj", obj + "v 1 2\nv 3"),
              "a.obj:4: expected a coordinate, and found the end of the line");
    CHECK_HAS(refusal("a.obj", obj + "v 1 2,5 3"),
              "a.obj:4: expected a coordinate, and found \"2,5\"");
    CHECK_HAS(refusal("a.obj", obj + "v 1 nan 3"), "a.obj:4: the vertex (1, nan, 3) is not finite");
    CHECK_HAS(refusal("a.obj", obj + "f 1 2 4\nf 1 2 3\n"),
              "a.obj:4: a face has a vertex beyond the 3");
    CHECK_HAS(refusal("a.obj", obj + "f 0 1 2"), "a.obj:4: a face has vertex 0");
    CHECK_HAS(refusal("a.obj", obj + "f -4 1 2"), "out of range");
    CHECK_HAS(refusal("a.obj", obj + "f 1 2\n"), "a.obj:4: a face has 2 corners");
    CHECK_HAS(refusal("a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\n"),
              "a.stl:4: expected vertex or endloop");
    CHECK_HAS(refusal("a.msh", "$MeshFormat\n4 0 8\n"), "a.msh:2: Gmsh format 4 is not read");
    CHECK_HAS(refusal("a.msh", msh + "2\n1 0 0 0\n1 1 0 0\n"), "node 1 twice");
    CHECK_HAS(refusal("a.msh", msh + "1\n1 0 0 0\n$EndNodes\n$Elements\n1\n1 2 0 1 1 8\n"),
              "a.msh:10: an element has node 8");

    CHECK_HAS(refusal("a.stl", std::string(80, ' ') + bytes(little, -1)),
              "claims 4294967295 facets");
    CHECK_HAS(refusal("a.off", "OFF\n999999999999 1 0\n"), "a.off:2: the file claims 999999999999");
    CHECK_HAS(refusal("a.ply", "ply\nelement vertex 999999999999\n"), "a.ply:2: the file claims");
    CHECK_HAS(refusal("a.msh", msh + "999999999999\n"), "a.msh:5: the file claims");
}
