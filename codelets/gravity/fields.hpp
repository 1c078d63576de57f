#pragma once

#include <telar/runtime/portable.hpp>

#include <array>
#include <bit>

namespace telar::gravity {

/// The potential U, its gradient g, and its second derivatives T, by east, north and vertical.
enum class Field { potential, g_e, g_n, g_z, g_ee, g_nn, g_zz, g_en, g_ez, g_nz };

inline constexpr int field_count = 10;

/// The fields that one kernel computes. Its outputs are in the order of Field.
struct FieldSet {
    unsigned bits = 0;

    constexpr bool has(Field field) const { return (bits >> static_cast<int>(field) & 1) != 0; }
    constexpr bool has_any(FieldSet other) const { return (bits & other.bits) != 0; }
    constexpr int size() const { return std::popcount(bits); }
    /// After the fields comes the exposure: see `Sums`.
    constexpr int width() const { return size() + 1; }
    constexpr int slot(Field field) const {
        return std::popcount(bits & ((1U << static_cast<int>(field)) - 1));
    }
};

inline constexpr FieldSet vertical_gravity{0b000000'100'0};
inline constexpr FieldSet potential_and_vector{0b000000'111'1};
inline constexpr FieldSet tensor{0b111111'000'0};
inline constexpr FieldSet vector_and_tensor{0b111111'111'0};
inline constexpr FieldSet all_fields{0b111111'111'1};

constexpr Field vector_component(int axis) {
    return static_cast<Field>(static_cast<int>(Field::g_e) + axis);
}

constexpr Field tensor_component(int a, int b) {
    return static_cast<Field>(a == b ? static_cast<int>(Field::g_ee) + a
                                     : static_cast<int>(Field::g_en) + a + b - 1);
}

/// What a kernel sums for one station: the fields, then the exposure. That is the sum of the
/// squared sizes of the terms that a series gave, which cannot cancel, and so shows where errors
/// are largest.
template <FieldSet Fields, class T>
using Sums = std::array<T, Fields.width()>;

/// Adds `value` to its slot of `sum`, if the set has that field; otherwise the compiler drops it.
template <FieldSet Fields, Field Which, class T>
TELAR_PORTABLE void accumulate(Sums<Fields, T>& sum, const T& value) {
    if constexpr (Fields.has(Which)) {
        constexpr int slot = Fields.slot(Which);
        sum[slot] = sum[slot] + value;
    }
}

} // namespace telar::gravity
