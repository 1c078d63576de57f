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

/// A position as the sum of two numbers, so that differences keep their digits in single precision.
template <class V>
struct Site {
    Vector<V> high, low;

    TELAR_PORTABLE static Site of(const Vector3& position) {
        const Vector<V> high = position.as<V>();
        return {high, (position - high.template as<double>()).template as<V>()};
    }
    template <class To>
    TELAR_PORTABLE Site<To> as() const {
        return {high.template as<To>(), low.template as<To>()};
    }
    TELAR_PORTABLE friend Vector<V> operator-(const Site& a, const Site& b) {
        return (a.high - b.high) + (a.low - b.low);
    }
};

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
