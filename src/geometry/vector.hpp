#pragma once

#include <telar/geometry/box.hpp>
#include <telar/runtime/portable.hpp>

#include <cmath>

namespace telar {

/// Three coordinates, each a number or the lanes of a register.
template <class V>
struct Vector {
    V x, y, z;

    TELAR_PORTABLE friend Vector operator+(const Vector& a, const Vector& b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    TELAR_PORTABLE friend Vector operator-(const Vector& a, const Vector& b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    TELAR_PORTABLE friend Vector operator*(const V& factor, const Vector& a) {
        return {factor * a.x, factor * a.y, factor * a.z};
    }
    TELAR_PORTABLE friend V dot(const Vector& a, const Vector& b) {
        return a.x * b.x + a.y * b.y + a.z * b.z;
    }
    TELAR_PORTABLE friend Vector cross(const Vector& a, const Vector& b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }

    /// The same vector in another precision, or in every lane.
    template <class To>
    TELAR_PORTABLE Vector<To> as() const {
        return {static_cast<To>(x), static_cast<To>(y), static_cast<To>(z)};
    }
};

using Vector3 = Vector<double>;

TELAR_PORTABLE inline Vector3 vector(const Point& point) {
    return {point[0], point[1], point[2]};
}
TELAR_PORTABLE inline Point point(const Vector3& vector) {
    return {vector.x, vector.y, vector.z};
}
TELAR_PORTABLE inline double length(const Vector3& vector) {
    return std::sqrt(dot(vector, vector));
}

} // namespace telar
