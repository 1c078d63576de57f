#include <telar/geometry/repair/steps.hpp>

#include <bit>

namespace telar::repair {
namespace {

template <std::size_t Corners>
using Simplex = std::array<Vector3, Corners>;

template <std::size_t Corners>
std::pair<double, double> shadow(const Simplex<Corners>& simplex, const Vector3& axis) {
    double low = dot(simplex[0], axis);
    double high = low;
    for (std::size_t corner = 1; corner < Corners; ++corner) {
        low = std::min(low, dot(simplex[corner], axis));
        high = std::max(high, dot(simplex[corner], axis));
    }
    return {low, high};
}

bool exceeds(double gap, const Vector3& axis, double contact) {
    return gap > 0 && gap * gap > contact * contact * dot(axis, axis);
}

/// Whether a segment or a triangle is clear of a triangle, by separating axes. A gap along any
/// axis proves it, however that axis was rounded, so nearly coplanar faces need no special case.
template <std::size_t Corners>
bool apart(const Simplex<Corners>& a, const Simplex<3>& b, double contact) {
    const auto separates = [&](const Vector3& axis) {
        const auto [a_low, a_high] = shadow(a, axis);
        const auto [b_low, b_high] = shadow(b, axis);
        return exceeds(std::max(a_low - b_high, b_low - a_high), axis, contact);
    };
    const Simplex<3> b_edges{b[1] - b[0], b[2] - b[1], b[0] - b[2]};
    const Vector3 normal = cross(b_edges[0], b_edges[1]);
    const auto separates_across = [&](const Vector3& direction) {
        return separates(cross(direction, b_edges[0])) || separates(cross(direction, b_edges[1])) ||
               separates(cross(direction, b_edges[2]));
    };
    if (separates(normal) || separates_across(normal)) {
        return true;
    }
    for (std::size_t corner = 0; corner < (Corners == 3 ? 3 : 1); ++corner) {
        const Vector3 edge = a[(corner + 1) % Corners] - a[corner];
        if (separates(cross(edge, normal)) || separates_across(edge)) {
            return true;
        }
    }
    return Corners == 3 && separates(cross(a[1] - a[0], a.back() - a[0]));
}

/// Triangles that share their first corner, the origin, meet elsewhere only if the far side of one
/// meets the other.
bool apart_but_for_corner(const Simplex<3>& a, const Simplex<3>& b, double contact) {
    // On an even mesh, the plane through the corner and between the two has one on either side.
    const Vector3 axis = a[1] + a[2] - b[1] - b[2];
    const double gap =
        std::min({dot(a[1], axis), dot(a[2], axis), -dot(b[1], axis), -dot(b[2], axis)});
    return exceeds(gap, axis, contact) ||
           (apart<2>({a[1], a[2]}, b, contact) && apart<2>({b[1], b[2]}, a, contact));
}

/// Triangles on one edge from the origin overlap only if one is folded flat on the other.
bool folded(const Vector3& edge, const Vector3& a, const Vector3& b, double contact) {
    const Vector3 a_normal = cross(edge, a);
    const Vector3 b_normal = cross(edge, b);
    return dot(a_normal, b_normal) > 0 &&
           std::abs(dot(a_normal, b)) <= contact * std::max(length(a_normal), length(b_normal));
}

} // namespace

bool intersect(const Mesh& mesh, std::uint32_t first, std::uint32_t second, double contact) {
    const Triangle& one = mesh.triangles[first];
    const Triangle& other = mesh.triangles[second];
    // A bit for each corner that the other triangle has too.
    unsigned in_one = 0;
    unsigned in_other = 0;
    for (unsigned i = 0; i < 3; ++i) {
        for (unsigned j = 0; j < 3; ++j) {
            const auto same = static_cast<unsigned>(one[i] == other[j]);
            in_one |= same << i;
            in_other |= same << j;
        }
    }
    // By those bits, an order of the corners that has the shared ones first.
    static constexpr std::array<std::array<std::uint8_t, 3>, 8> orders{
        {{0, 1, 2}, {0, 1, 2}, {1, 2, 0}, {0, 1, 2}, {2, 0, 1}, {2, 0, 1}, {1, 2, 0}, {0, 1, 2}}};
    const Vector3 origin = vector(mesh.vertices[one[orders[in_one][0]]]);
    const auto corners = [&](const Triangle& triangle, unsigned shared) {
        const auto [i, j, k] = orders[shared];
        return Simplex<3>{vector(mesh.vertices[triangle[i]]) - origin,
                          vector(mesh.vertices[triangle[j]]) - origin,
                          vector(mesh.vertices[triangle[k]]) - origin};
    };
    const Simplex<3> a = corners(one, in_one);
    const Simplex<3> b = corners(other, in_other);
    switch (std::popcount(in_one)) {
    case 0:
        return !apart(a, b, contact);
    case 1:
        return !apart_but_for_corner(a, b, contact);
    default:
        return folded(a[1], a[2], b[2], contact);
    }
}

} // namespace telar::repair
