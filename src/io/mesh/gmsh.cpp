#include <telar/io/mesh/formats.hpp>

#include <utility>

namespace telar::io {
namespace {

/// The nodes of an element, of which the corners come first. Only surface elements have any here.
struct Shape {
    int nodes = 0;
    int corners = 0;
};

/// Gmsh's element types from 1.
constexpr std::array<Shape, 31> shapes{
    {{2, 0},  {3, 3},  {4, 4},  {4, 0}, {8, 0}, {6, 0},  {5, 0},  {3, 0},  {6, 3}, {9, 4},  {10, 0},
     {27, 0}, {18, 0}, {14, 0}, {1, 0}, {8, 4}, {20, 0}, {15, 0}, {13, 0}, {9, 3}, {10, 3}, {12, 3},
     {15, 3}, {15, 3}, {21, 3}, {4, 0}, {5, 0}, {6, 0},  {20, 0}, {35, 0}, {56, 0}}};

/// Text and binary files hold the same numbers in the same order, but for version 2's elements.
class GmshReader {
public:
    GmshReader(Scanner& in, Polygons& polygons) : in_(in), polygons_(polygons) {}

    void read() {
        for (std::string_view word; !(word = in_.word()).empty();) {
            if (!word.starts_with('$') ||
                (version_ == 0 && word != "$MeshFormat" && word != "$Comments")) {
                in_.unexpected(word,
                               version_ == 0 ? "Gmsh's $MeshFormat" : "the start of a section");
            }
            in_.line();
            const std::string end = fmt::format("$End{}", word.substr(1));
            if (!read_section(word)) {
                in_.bytes(in_.rest().find(end), end);
            }
            in_.expect(end);
        }
    }

private:
    std::int64_t integer(std::string_view what) { return in_.value<std::int32_t>(what); }
    /// Version 4 has 64 bits for counts and for the numbers of nodes and elements.
    std::int64_t wide(std::string_view what) {
        return version_ == 4 ? in_.value<std::int64_t>(what) : integer(what);
    }
    std::size_t count(std::string_view things) { return in_.count(wide("a count"), things); }
    /// A count that is text even in a binary file.
    std::size_t count_line(std::string_view things) {
        const std::size_t result = in_.count(in_.integer(in_.word(), "a count"), things);
        in_.line();
        return result;
    }
    Point position() {
        return {in_.value<double>("x"), in_.value<double>("y"), in_.value<double>("z")};
    }
    template <class T>
    void skip(std::size_t numbers) {
        for (; numbers > 0; --numbers) {
            in_.value<T>("a number");
        }
    }

    bool read_section(std::string_view name) {
        if (name == "$MeshFormat") {
            read_format();
        } else if (name == "$PhysicalNames") {
            read_names();
        } else if (name == "$Entities") {
            read_entities();
        } else if (name == "$PartitionedEntities") {
            in_.fail("partitioned meshes are not read; save it in one piece");
        } else if (name == "$Nodes") {
            version_ == 4 ? read_node_blocks() : read_node_list();
            sort_nodes();
        } else if (name == "$Elements") {
            version_ == 4 ? read_element_blocks() : read_element_list();
        } else {
            return false;
        }
        return true;
    }

    void read_format() {
        const double version = in_.number(in_.word(), "a version");
        if (version != 4.1 && version != 2.2 && version != 2.1 && version != 2) {
            in_.fail(fmt::format("Gmsh format {} is not read; save it as 4.1 or 2.2", version));
        }
        version_ = static_cast<int>(version);
        binary_ = in_.integer(in_.word(), "0 for text or 1 for binary") != 0;
        if (in_.integer(in_.word(), "the size of a number") != 8 && binary_) {
            in_.fail("only binary files with numbers of 8 bytes are read; save it as text");
        }
        in_.line();
        if (binary_) {
            in_.begin_binary(in_.bytes(4, "the number 1").back() == 1);
        }
    }

    void read_names() {
        for (std::size_t left = count_line("names"); left > 0; --left) {
            const std::int64_t dimension = in_.integer(in_.word(), "a dimension");
            const std::int64_t tag = in_.integer(in_.word(), "a tag");
            std::string_view name = in_.line();
            if (name.size() >= 2 && name.front() == '"' && name.back() == '"') {
                name = name.substr(1, name.size() - 2);
            }
            if (dimension == 2) {
                polygons_.name_tag(tag, name);
            }
        }
    }

    void read_entities() {
        const std::array counts{count("points"), count("curves"), count("surfaces"),
                                count("volumes")};
        for (int dimension = 0; dimension < 4; ++dimension) {
            for (std::size_t left = counts[dimension]; left > 0; --left) {
                const std::int64_t entity = integer("an entity");
                skip<double>(dimension == 0 ? 3 : 6);
                for (std::size_t tags = count("physical tags"); tags > 0; --tags) {
                    const std::int64_t tag = integer("a physical tag");
                    if (dimension == 2) {
                        // The first group wins. A sign only says that it has the surface reversed.
                        surface_tags_.emplace(entity, std::abs(tag));
                    }
                }
                skip<std::int32_t>(dimension == 0 ? 0 : count("bounding entities"));
            }
        }
    }

    void read_node_number() { nodes_.emplace_back(wide("a node number"), nodes_.size()); }

    void read_node_list() {
        for (std::size_t left = count_line("nodes"); left > 0; --left) {
            read_node_number();
            polygons_.add_vertex(position());
        }
    }

    void read_node_blocks() {
        std::size_t blocks = count("blocks");
        for (skip<std::int64_t>(3); blocks > 0; --blocks) {
            const std::size_t dimension = in_.count(integer("a dimension"), "dimensions");
            integer("an entity");
            const bool parametric = integer("0 or 1") != 0;
            const std::size_t size = count("nodes");
            for (std::size_t node = 0; node < size; ++node) {
                read_node_number();
            }
            for (std::size_t node = 0; node < size; ++node) {
                polygons_.add_vertex(position());
                skip<double>(parametric ? dimension : 0);
            }
        }
    }

    void sort_nodes() {
        if (!std::ranges::is_sorted(nodes_)) {
            std::ranges::sort(nodes_);
        }
        const auto twice = std::ranges::adjacent_find(nodes_, {}, &Node::first);
        if (twice != nodes_.end()) {
            in_.fail(fmt::format("the section that ends here has node {} twice", twice->first));
        }
    }

    std::int64_t vertex_of(std::int64_t node) const {
        // Most files number their nodes 1, 2, 3.
        if (node > 0 && std::cmp_less_equal(node, nodes_.size()) &&
            nodes_[node - 1].first == node) {
            return nodes_[node - 1].second;
        }
        const auto found = std::ranges::lower_bound(nodes_, node, {}, &Node::first);
        if (found == nodes_.end() || found->first != node) {
            in_.fail(fmt::format("an element has node {}, which is not in $Nodes", node));
        }
        return found->second;
    }

    Shape read_shape() {
        const std::int64_t type = integer("an element type");
        if (type < 1 || std::cmp_greater(type, shapes.size())) {
            in_.fail(fmt::format("element type {} is not read; mesh with order 1 or 2", type));
        }
        return shapes[type - 1];
    }

    void read_element(const Shape& shape, std::int64_t tag) {
        for (int index = 0; index < shape.nodes; ++index) {
            const std::int64_t node = wide("a node number");
            if (index < shape.corners) {
                polygons_.add_corner(vertex_of(node));
            }
        }
        if (shape.corners > 0) {
            polygons_.end_face(tag);
        }
    }

    /// As text each element states its type and its count of tags. In binary a run of them does.
    void read_element_list() {
        Shape shape;
        std::size_t run = 0;
        std::size_t tags = 0;
        for (std::size_t left = count_line("elements"); left > 0; --left, --run) {
            while (binary_ && run == 0) {
                shape = read_shape();
                run = count("elements");
                tags = count("tags");
            }
            integer("an element number");
            if (!binary_) {
                shape = read_shape();
                run = 1;
                tags = count("tags");
            }
            const std::int64_t physical = tags > 0 ? integer("a physical tag") : 0;
            skip<std::int32_t>(tags > 0 ? tags - 1 : 0);
            read_element(shape, physical);
        }
    }

    void read_element_blocks() {
        std::size_t blocks = count("blocks");
        for (skip<std::int64_t>(3); blocks > 0; --blocks) {
            integer("a dimension");
            const std::int64_t tag = surface_tags_[integer("an entity")];
            const Shape shape = read_shape();
            for (std::size_t left = count("elements"); left > 0; --left) {
                wide("an element number");
                read_element(shape, tag);
            }
        }
    }

    using Node = std::pair<std::int64_t, std::int64_t>; ///< Its number in the file, and its vertex.

    Scanner& in_;
    Polygons& polygons_;
    int version_ = 0;
    bool binary_ = false;
    std::vector<Node> nodes_;
    std::map<std::int64_t, std::int64_t> surface_tags_;
};

} // namespace

void read_gmsh(Scanner& in, Polygons& polygons) {
    GmshReader(in, polygons).read();
}

/// Version 2.2, which tags each element, and so keeps their order.
void write_gmsh(Printer& out, const Mesh& mesh) {
    out.text("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n");
    if (!mesh.tag_names.empty()) {
        out.text("$PhysicalNames\n{}\n", mesh.tag_names.size());
        for (const auto& named : mesh.tag_names) {
            out.text("2 {} \"{}\"\n", named.first, group_name(mesh, named.first));
        }
        out.text("$EndPhysicalNames\n");
    }
    out.text("$Nodes\n{}\n", mesh.vertices.size());
    for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        const auto& [x, y, z] = mesh.vertices[vertex];
        out.text("{} {} {} {}\n", vertex + 1, x, y, z);
    }
    out.text("$EndNodes\n$Elements\n{}\n", mesh.triangles.size());
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto& [a, b, c] = mesh.triangles[triangle];
        const std::int32_t tag = tag_of(mesh, triangle);
        // Gmsh groups whole entities, so each tag needs its own.
        const std::int64_t entity = std::int64_t{tag} + 1;
        out.text("{} 2 2 {} {} {} {} {}\n", triangle + 1, tag, entity, a + 1, b + 1, c + 1);
    }
    out.text("$EndElements\n");
}

} // namespace telar::io
