#include "grids.hpp"

#include "../columns.hpp"
#include "reader.hpp"

#include <telar/geometry/vector.hpp>

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

namespace telar::app::mesh2hrtf {
namespace {

constexpr std::uint32_t body_type = 0;
constexpr std::uint32_t evaluation_type = 2;

/// Each file is a count and then so many rows. Together they must have the total in NC.inp.
void read_lists(const Input& input, const std::vector<Path>& files, const char* what,
                std::size_t words, std::size_t total, const auto& read_row) {
    std::size_t found = 0;
    const std::string row = fmt::format("one of the {}", what);
    for (const Path& file : files) {
        Reader reader(file);
        reader.next("the count");
        for (std::size_t left = reader.count(0); left > 0; --left, ++found) {
            reader.next(row, words);
            read_row(reader, file);
        }
        reader.require(!reader.advance(), "the file has more rows than its first line counts");
    }
    if (found != total) {
        io::fail_at(input.path, 0,
                    fmt::format("it counts {} {}, but its files hold {}", total, what, found));
    }
}

class GridReader {
public:
    Grids read(const Input& input) {
        read_lists(input, input.node_files, "nodes", 4, input.nodes,
                   [&](const Reader& row, const Path& file) { add_node(row, file); });
        read_lists(input, input.element_files, "elements", 7, input.elements,
                   [&](const Reader& row, const Path&) { add_element(row); });
        for (const Node& node : nodes_) {
            if (!node.type) {
                io::fail_at(input.path, 0, fmt::format("node {} is in no element", node.number));
            }
            if (node.type == evaluation_type) {
                grids_.evaluation_nodes.push_back(node.number);
                grids_.evaluation_points.push_back(node.at);
            }
        }
        return std::move(grids_);
    }

private:
    struct Node {
        std::uint32_t number = 0;
        Point at{};
        std::optional<std::uint32_t> type{}; ///< That of its elements.
        std::uint32_t vertex = 0;            ///< In the body's mesh.
    };

    void add_node(const Reader& row, const Path& file) {
        row.require(indices_.emplace(row.count(0), nodes_.size()).second,
                    "this node's number is taken");
        nodes_.push_back(
            {row.count(0), checked_position({row.number(1), row.number(2), row.number(3)}, file,
                                            row.line_number())});
    }

    std::uint32_t use_node(const Reader& row, std::size_t at, std::uint32_t type) {
        const auto found = indices_.find(row.count(at));
        row.require(found != indices_.end(), "a node of this element is in no file of nodes");
        Node& node = nodes_[found->second];
        row.require(node.type.value_or(type) == type,
                    "the body and an evaluation grid share a node of this element");
        if (!node.type && type == body_type) {
            node.vertex = static_cast<std::uint32_t>(grids_.mesh.vertices.size());
            grids_.mesh.vertices.push_back(node.at);
        }
        node.type = type;
        return node.vertex;
    }

    void add_element(const Reader& row) {
        row.require(row.size() <= 8, "expected a number, 3 or 4 nodes, a type, 0 and a group");
        const std::uint32_t type = row.count(row.size() - 3);
        const std::int32_t group = row.integer(row.size() - 1);
        row.require(type == body_type || type == evaluation_type,
                    "thin elements are not supported; the type must be 0 or 2");
        std::vector<std::uint32_t> corners;
        for (std::size_t at = 1; at + 3 < row.size(); ++at) {
            corners.push_back(use_node(row, at, type));
        }
        if (type == evaluation_type) {
            grids_.evaluation_group = group;
            return;
        }
        const std::uint32_t number = row.count(0);
        row.require(numbers_.insert(number).second, "this element's number is taken");
        auto& groups = grids_.groups;
        const auto found = std::ranges::find(groups, group, &Grids::Group::number);
        (found == groups.end() ? groups.emplace_back(Grids::Group{group, {}}) : *found)
            .elements.push_back(number);
        add_triangles(corners, number);
    }

    void add_triangles(std::vector<std::uint32_t>& corners, std::uint32_t number) {
        Mesh& mesh = grids_.mesh;
        const auto at = [&](std::size_t corner) { return vector(mesh.vertices[corners[corner]]); };
        if (corners.size() == 4 && length(at(1) - at(3)) < length(at(0) - at(2))) {
            std::ranges::rotate(corners, corners.begin() + 1);
        }
        for (std::size_t last = 2; last < corners.size(); ++last) {
            mesh.triangles.push_back({corners[0], corners[last - 1], corners[last]});
            mesh.faces.push_back(number);
        }
    }

    Grids grids_;
    std::vector<Node> nodes_;
    std::unordered_map<std::uint32_t, std::size_t> indices_;
    std::unordered_set<std::uint32_t> numbers_;
};

} // namespace

Grids read_grids(const Input& input) {
    return GridReader().read(input);
}

} // namespace telar::app::mesh2hrtf
