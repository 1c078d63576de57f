#include <telar/geometry/edges.hpp>
#include <telar/geometry/refine.hpp>
#include <telar/geometry/summary.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <numbers>

// Bisection halves an edge if and only if it is too long, and each half again likewise. So what
// becomes of an edge depends on its length alone, the triangles on both sides agree on it, and the
// result conforms with no closure pass. An edge gets all its vertices, in a row, when it is made,
// and no midpoint is ever looked up.

namespace telar {
namespace {

/// Its corners, half a vertex, its tag and its face.
constexpr double bytes_per_triangle = sizeof(Triangle) + sizeof(Point) / 2.0 + 8;

/// The power of two that makes an edge short enough. Lengths are squared throughout.
double pieces_needed(double squared, double limit) {
    double pieces = 1;
    while (squared > limit * pieces * pieces && pieces <= most_triangles) {
        pieces *= 2;
    }
    return pieces;
}

/// Bisection makes three needles of one each time it halves their length. A ladder of rungs across
/// a needle needs only as many triangles as its long sides have pieces.
bool is_needle(double base, double left, double right, double limit) {
    return base <= limit / 4 && left > limit && right > limit;
}

double squared_length(const Mesh& mesh, std::uint32_t from, std::uint32_t to) {
    const Vector3 edge = vector(mesh.vertices[to]) - vector(mesh.vertices[from]);
    return dot(edge, edge);
}

/// Counts the triangles that bisection makes, from lengths alone, and stops if they are too many.
/// It misses those from rungs that are too long themselves.
class Census {
public:
    explicit Census(double limit) : limit_(limit) {}

    // NOLINTNEXTLINE(misc-no-recursion): lengths halve every few levels
    void add(double a, double b, double c) {
        const double longest = std::max({a, b, c});
        const double least = std::min({a, b, c});
        const double middle = a + b + c - longest - least;
        if (longest <= limit_) {
            ++count_;
        } else if (is_needle(least, middle, longest, limit_)) {
            count_ += pieces_needed(middle, limit_) + pieces_needed(longest, limit_) - 1;
        } else {
            const double median = (middle + least) / 2 - longest / 4; // by Apollonius
            add(longest / 4, median, least);
            add(longest / 4, median, middle);
        }
        if (count_ > checked_ + 1e7) {
            check_mesh_size(count_, bytes_per_triangle);
            checked_ = count_;
        }
    }

    double count() const { return count_; }

private:
    double limit_;
    double count_ = 0;
    double checked_ = 0;
};

double count_bisected(const Mesh& mesh, double area, double limit) {
    // No triangle can be larger than the equilateral one, which refuses most excess at once.
    check_mesh_size(area / (std::numbers::sqrt3 / 4 * limit), bytes_per_triangle);
    Census census(limit);
    for (const auto& [a, b, c] : mesh.triangles) {
        census.add(squared_length(mesh, a, b), squared_length(mesh, b, c),
                   squared_length(mesh, c, a));
    }
    return census.count();
}

/// A side of a triangle, and the vertices that are already placed along it.
struct Run {
    std::uint32_t from, to;
    std::uint32_t pieces; ///< A power of two.
    std::uint32_t middle; ///< The vertex halfway, if there are several pieces.
    bool rising;          ///< Whether the numbers of the vertices within rise towards `to`.
    double squared;

    Run reversed() const { return {to, from, pieces, middle, !rising, squared}; }
    std::uint32_t vertex(std::uint32_t step) const {
        if (step == 0 || step == pieces) {
            return step == 0 ? from : to;
        }
        return rising ? middle - pieces / 2 + step : middle + pieces / 2 - step;
    }
    Run first_half() const {
        return {from, middle, pieces / 2, vertex(pieces / 4), rising, squared / 4};
    }
    Run second_half() const { return reversed().first_half().reversed(); }
    /// The piece that ends at `step`.
    Run piece(std::uint32_t step) const {
        return {vertex(step - 1), vertex(step), 1, 0, rising, squared / pieces / pieces};
    }
};

class Refiner {
public:
    /// `pieces` is for every edge of a uniform refinement, and 0 for bisection.
    Refiner(const Mesh& coarse, double limit, std::uint32_t pieces, std::size_t triangles)
        : coarse_(coarse), limit_(limit), pieces_(pieces) {
        const std::size_t room = triangles + triangles / 16; // the census may be a little short
        fine_.vertices.reserve(coarse.vertices.size() + (room - coarse.triangles.size()) / 2);
        fine_.vertices.assign(coarse.vertices.begin(), coarse.vertices.end());
        fine_.triangles.reserve(room);
        fine_.faces.reserve(room);
        fine_.tags.reserve(coarse.tags.empty() ? 0 : room);
        fine_.tag_names = coarse.tag_names;
    }

    Mesh run() && {
        const std::vector<Run> sides = divide_edges();
        for (std::size_t triangle = 0; triangle < coarse_.triangles.size(); ++triangle) {
            const Run* side = &sides[3 * triangle];
            if (pieces_ == 0) {
                bisect(side[0], side[1], side[2]);
            } else {
                quarter(side[0], side[1], side[2]);
            }
            fine_.faces.resize(fine_.triangles.size(), coarse_.face(triangle));
            if (!coarse_.tags.empty()) {
                fine_.tags.resize(fine_.triangles.size(), coarse_.tags[triangle]);
            }
        }
        return std::move(fine_);
    }

private:
    /// Makes an edge of so many pieces, or for 0 of as many as its length needs.
    Run join(std::uint32_t from, std::uint32_t to, std::uint32_t pieces = 0) {
        const double squared = squared_length(fine_, from, to);
        if (pieces == 0) {
            pieces = static_cast<std::uint32_t>(pieces_needed(squared, limit_));
        }
        const auto middle = static_cast<std::uint32_t>(fine_.vertices.size() + pieces / 2 - 1);
        const Vector3 start = vector(fine_.vertices[from]);
        const Vector3 edge = vector(fine_.vertices[to]) - start;
        for (std::uint32_t step = 1; step < pieces; ++step) {
            fine_.vertices.push_back(point(start + 1.0 * step / pieces * edge));
        }
        return {from, to, pieces, middle, true, squared};
    }

    std::vector<Run> divide_edges() {
        const std::vector<std::uint32_t> next = edge_rings(coarse_);
        std::vector<Run> sides(next.size());
        for (std::size_t side = 0; side < next.size(); ++side) {
            if (sides[side].pieces == 0) {
                const Run edge = join(side_start(coarse_, side), side_end(coarse_, side), pieces_);
                for (std::size_t on = side; sides[on].pieces == 0; on = next[on]) {
                    sides[on] = side_start(coarse_, on) == edge.from ? edge : edge.reversed();
                }
            }
        }
        return sides;
    }

    // NOLINTBEGIN(misc-no-recursion): lengths halve every few levels
    void bisect(const Run& a, const Run& b, const Run& c) {
        if (std::max({a.pieces, b.pieces, c.pieces}) == 1) {
            fine_.triangles.push_back({a.from, b.from, c.from});
        } else if (a.squared < std::max(b.squared, c.squared)) {
            bisect(b, c, a);
        } else if (is_needle(b.squared, a.squared, c.squared, limit_)) {
            ladder(a, b, c.reversed());
        } else if (is_needle(c.squared, a.squared, b.squared, limit_)) {
            ladder(b, c, a.reversed());
        } else {
            const Run median = join(a.middle, c.from);
            bisect(a.first_half(), median, c);
            bisect(a.second_half(), b, median.reversed());
        }
    }

    /// Both sides run from the tip, and `base` from the left one to the right. Climbs from the
    /// base, each time by the shorter rung.
    void ladder(const Run& left, Run base, const Run& right) {
        std::uint32_t i = left.pieces;
        std::uint32_t j = right.pieces;
        while (i > 1 || j > 1) {
            const bool on_left =
                j == 1 || (i > 1 && squared_length(fine_, left.vertex(i - 1), base.to) <=
                                        squared_length(fine_, base.from, right.vertex(j - 1)));
            const Run rung =
                on_left ? join(left.vertex(i - 1), base.to) : join(base.from, right.vertex(j - 1));
            if (on_left) {
                bisect(left.piece(i--), base, rung.reversed());
            } else {
                bisect(base, right.piece(j--).reversed(), rung.reversed());
            }
            base = rung;
        }
        bisect(left.piece(1), base, right.piece(1).reversed());
    }

    void quarter(const Run& a, const Run& b, const Run& c) {
        if (a.pieces == 1) {
            fine_.triangles.push_back({a.from, b.from, c.from});
            return;
        }
        const Run ab = join(a.middle, b.middle, a.pieces / 2);
        const Run bc = join(b.middle, c.middle, a.pieces / 2);
        const Run ca = join(c.middle, a.middle, a.pieces / 2);
        quarter(a.first_half(), ca.reversed(), c.second_half());
        quarter(a.second_half(), b.first_half(), ab.reversed());
        quarter(ab, bc, ca);
        quarter(bc.reversed(), b.second_half(), c.first_half());
    }
    // NOLINTEND(misc-no-recursion)

    const Mesh& coarse_;
    double limit_;
    std::uint32_t pieces_;
    Mesh fine_;
};

} // namespace

Mesh refine(const Mesh& mesh, double longest_edge, Refinement how) {
    if (std::isnan(longest_edge) || longest_edge <= 0) {
        throw InputError(fmt::format("the longest edge must be positive, not {}", longest_edge));
    }
    const MeshSummary summary = summarise(mesh);
    if (!std::isfinite(summary.mean_edge)) {
        throw InputError("the mesh has a coordinate that is not finite");
    }
    if (summary.longest_edge <= longest_edge) {
        return mesh;
    }
    const double limit = longest_edge * longest_edge;
    const double pieces = pieces_needed(summary.longest_edge * summary.longest_edge, limit);
    const bool uniform = how == Refinement::uniform;
    const double triangles = uniform ? static_cast<double>(mesh.triangles.size()) * pieces * pieces
                                     : count_bisected(mesh, summary.area, limit);
    check_mesh_size(triangles, bytes_per_triangle);
    return Refiner(mesh, limit, uniform ? static_cast<std::uint32_t>(pieces) : 0,
                   static_cast<std::size_t>(triangles))
        .run();
}

} // namespace telar
