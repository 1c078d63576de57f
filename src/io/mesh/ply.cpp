#include <telar/io/mesh/formats.hpp>
#include <telar/io/text.hpp>

#include <cmath>

namespace telar::io {
namespace {

/// Reads one number. Doubles hold all of PLY's types exactly.
using Reader = double (*)(Scanner&, std::string_view what);

template <class T>
double read_as(Scanner& in, std::string_view what) {
    return static_cast<double>(in.value<T>(what));
}

Reader reader_of(const Scanner& in, std::string_view type) {
    struct Type {
        std::string_view name, sized_name;
        Reader read;
    };
    static constexpr std::array<Type, 10> types{{{"char", "int8", read_as<std::int8_t>},
                                                 {"uchar", "uint8", read_as<std::uint8_t>},
                                                 {"short", "int16", read_as<std::int16_t>},
                                                 {"ushort", "uint16", read_as<std::uint16_t>},
                                                 {"int", "int32", read_as<std::int32_t>},
                                                 {"uint", "uint32", read_as<std::uint32_t>},
                                                 {"int64", "int64", read_as<std::int64_t>},
                                                 {"uint64", "uint64", read_as<std::uint64_t>},
                                                 {"float", "float32", read_as<float>},
                                                 {"double", "float64", read_as<double>}}};
    for (const Type& known : types) {
        if (type == known.name || type == known.sized_name) {
            return known.read;
        }
    }
    in.unexpected(type, "the type of a property");
}

/// The first three are the axes.
enum class Role { x, y, z, corners, tag, other };

struct Property {
    std::string_view name;
    Role role = Role::other;
    Reader length = nullptr; ///< Of a list.
    Reader value = nullptr;
};

struct Element {
    std::string_view name;
    std::size_t count = 0;
    std::size_t mark = 0;
    std::vector<Property> properties{};

    bool has(Role role) const { return std::ranges::count(properties, role, &Property::role) == 1; }
};

Property read_property(Scanner& in, std::string_view element) {
    Property property;
    std::string_view type = in.word_on_line();
    if (type == "list") {
        property.length = reader_of(in, in.word_on_line());
        type = in.word_on_line();
    }
    property.value = reader_of(in, type);
    const std::string_view name = property.name = in.word_on_line();
    if (element == "vertex" && !property.length && (name == "x" || name == "y" || name == "z")) {
        property.role = static_cast<Role>(name[0] - 'x');
    } else if (element == "face" && (name == "vertex_indices" || name == "vertex_index")) {
        property.role = Role::corners;
    } else if (element == "face" && name == "tag") {
        property.role = Role::tag;
    }
    return property;
}

std::vector<Element> read_header(Scanner& in, Polygons& polygons) {
    in.expect("ply");
    std::string_view format;
    std::vector<Element> elements;
    for (std::string_view word; (word = in.word()) != "end_header";) {
        if (word == "format") {
            format = in.word_on_line();
            if (format != "ascii" && format != "binary_little_endian" &&
                format != "binary_big_endian") {
                in.unexpected(format, "ascii, binary_little_endian or binary_big_endian");
            }
        } else if (word == "element") {
            const std::string_view name = in.word_on_line();
            const std::int64_t count = in.integer(in.word_on_line(), "a count");
            elements.push_back(
                {name, in.count(count, fmt::format("of element {}", name)), in.mark()});
        } else if (word == "property" && !elements.empty()) {
            elements.back().properties.push_back(read_property(in, elements.back().name));
        } else if (word == "comment" && in.word_on_line() == "tag_name") {
            const std::int64_t tag = in.integer(in.word_on_line(), "a tag");
            polygons.name_tag(tag, in.line());
            continue;
        } else if (word != "comment" && word != "obj_info") {
            in.unexpected(word, "element, property or end_header");
        }
        in.line();
    }
    for (const Element& element : elements) {
        if (element.name == "vertex" &&
            !(element.has(Role::x) && element.has(Role::y) && element.has(Role::z))) {
            in.fail(element.mark, "the vertices need the properties x, y and z");
        }
        if (element.name == "face" && !element.has(Role::corners)) {
            in.fail(element.mark, "the faces need the property vertex_indices");
        }
    }
    if (format.empty()) {
        in.fail("the header has no format line");
    }
    in.line();
    if (format != "ascii") {
        in.begin_binary(format == "binary_big_endian");
    }
    return elements;
}

std::int64_t whole(const Scanner& in, double value) {
    if (value != std::floor(value) || std::abs(value) > 0x1p53) {
        in.fail(fmt::format("expected a whole number, and found {}", value));
    }
    return static_cast<std::int64_t>(value);
}

void read_record(Scanner& in, const Element& element, Polygons& polygons) {
    Point point{};
    std::int64_t tag = 0;
    for (const Property& property : element.properties) {
        const std::size_t length =
            property.length ? in.count(whole(in, property.length(in, property.name)), "items") : 1;
        for (std::size_t item = 0; item < length; ++item) {
            const double value = property.value(in, property.name);
            if (property.role == Role::corners) {
                polygons.add_corner(whole(in, value));
            } else if (property.role == Role::tag) {
                tag = whole(in, value);
            } else if (property.role != Role::other) {
                point[static_cast<int>(property.role)] = value;
            }
        }
    }
    if (element.name == "vertex") {
        polygons.add_vertex(point);
    } else if (element.name == "face") {
        polygons.end_face(tag);
    }
}

} // namespace

void read_ply(Scanner& in, Polygons& polygons) {
    for (const Element& element : read_header(in, polygons)) {
        for (std::size_t record = 0; record < element.count; ++record) {
            read_record(in, element, polygons);
        }
    }
}

void write_ply(Printer& out, const Mesh& mesh) {
    out.text("ply\nformat binary_{}_endian 1.0\n", Printer::big_endian ? "big" : "little");
    for (const auto& named : mesh.tag_names) {
        out.text("comment tag_name {} {}\n", named.first, group_name(mesh, named.first));
    }
    out.text("element vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
             "element face {}\nproperty list uchar uint vertex_indices\n{}end_header\n",
             mesh.vertices.size(), mesh.triangles.size(),
             mesh.tags.empty() ? "" : "property int tag\n");
    for (const Point& vertex : mesh.vertices) {
        out.binary(vertex);
    }
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        out.binary(std::uint8_t{3});
        out.binary(mesh.triangles[triangle]);
        if (!mesh.tags.empty()) {
            out.binary(mesh.tags[triangle]);
        }
    }
}

} // namespace telar::io
