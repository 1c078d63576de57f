#include <telar/geometry/openness.hpp>
#include <telar/geometry/vector.hpp>

#include <numbers>
#include <random>

namespace telar {
namespace {

constexpr double pi = std::numbers::pi;

struct Patch {
    Vector3 centre;
    Vector3 area; ///< Along the normal.
    double shade = 0;
};

/// One triangle from each of so many runs, or all of them.
std::vector<Patch> sample(const Mesh& mesh, std::size_t count) {
    const std::size_t size = mesh.triangles.size();
    count = std::min(count, size);
    std::minstd_rand random(count);
    std::vector<Patch> patches;
    for (std::size_t run = 0; run < count; ++run) {
        const auto [a, b, c] = mesh.corners(run * size / count + random() % (size / count));
        patches.push_back({1.0 / 3 * (vector(a) + vector(b) + vector(c)),
                           0.5 * cross(vector(b) - vector(a), vector(c) - vector(a))});
    }
    return patches;
}

/// Roughly the share of its view that faces take, counting those behind others too.
double shade(const Patch& eye, const std::vector<Patch>& others, double weight) {
    double sum = 0;
    for (const Patch& other : others) {
        const Vector3 ray = other.centre - eye.centre;
        const double out = dot(ray, eye.area);
        const double in = -dot(ray, other.area);
        if (out > 0 && in > 0) {
            const double squared = dot(ray, ray);
            sum += std::min(0.3, weight * out * in / (pi * squared * squared * length(eye.area)));
        }
    }
    return sum;
}

/// Casts rays from a patch, as dense as the cosine to its normal. Ray i has sin²θ = (i + ½)/count.
double escaping(const Mesh& mesh, const Patch& eye) {
    constexpr int count = 2048;
    const Vector3 normal = 1 / length(eye.area) * eye.area;
    Vector3 u = cross(normal, std::abs(normal.x) < 0.6 ? Vector3{1, 0, 0} : Vector3{0, 1, 0});
    u = 1 / length(u) * u;
    std::vector<Vector3> rays;
    for (int ray = 0; ray < count; ++ray) {
        const double sine = std::sqrt((ray + 0.5) / count);
        const double turn = ray * pi * (3 - std::sqrt(5));
        rays.push_back(std::sqrt(1 - sine * sine) * normal + sine * std::cos(turn) * u +
                       sine * std::sin(turn) * cross(normal, u));
    }
    const Vector3 origin = eye.centre + 1e-6 * std::sqrt(length(eye.area)) * normal;
    std::vector<bool> stopped(count);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto corners = mesh.corners(triangle);
        const Vector3 a = vector(corners[0]) - origin;
        const Vector3 b = vector(corners[1]) - origin;
        const Vector3 c = vector(corners[2]) - origin;
        if (dot(a, cross(b, c)) >= 0 ||
            std::max({dot(a, normal), dot(b, normal), dot(c, normal)}) <= 0) {
            continue;
        }
        // No ray that hits it leans further from its first corner than this.
        const double inverse = 1 / length(a);
        const double reach =
            2 * inverse * std::sqrt(std::max(dot(b - a, b - a), dot(c - a, c - a)));
        const auto ray_at = [](double cosine) {
            return count * (1 - std::pow(std::clamp(cosine, 0.0, 1.0), 2));
        };
        const std::array<Vector3, 3> sides{cross(b, a), cross(c, b), cross(a, c)};
        const double end = ray_at(dot(a, normal) * inverse - reach);
        for (auto ray = static_cast<int>(ray_at(dot(a, normal) * inverse + reach)); ray < end;
             ++ray) {
            if (dot(rays[ray], sides[0]) >= 0 && dot(rays[ray], sides[1]) >= 0 &&
                dot(rays[ray], sides[2]) >= 0) {
                stopped[ray] = true;
            }
        }
    }
    return static_cast<double>(std::count(stopped.begin(), stopped.end(), false)) / count;
}

} // namespace

double openness(const Mesh& mesh) {
    std::vector<Patch> eyes = sample(mesh, 256);
    const std::vector<Patch> others = sample(mesh, 4096);
    const double weight =
        static_cast<double>(mesh.triangles.size()) / static_cast<double>(others.size());
    for (Patch& eye : eyes) {
        eye.shade = shade(eye, others, weight);
    }
    std::erase_if(eyes, [](const Patch& eye) { return eye.shade < 0.7; });
    std::ranges::sort(eyes, {}, &Patch::shade);
    // The second least, because one triangle may lie in a mere crevice.
    std::vector<double> shares{1, 1};
    const std::size_t tries = std::min<std::size_t>(eyes.size(), 8);
    for (std::size_t index = 0; index < tries; ++index) {
        shares.push_back(escaping(mesh, eyes[(2 * index + 1) * eyes.size() / (2 * tries)]));
    }
    std::ranges::sort(shares);
    return shares[1];
}

} // namespace telar
