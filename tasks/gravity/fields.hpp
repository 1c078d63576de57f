#pragma once

#include <telar/codelets/gravity/fields.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace telar::gravity {

inline constexpr double newton_constant = 6.6743e-11;

/// How a field is presented: named as in Field, with the vertical pointing down.
struct FieldInfo {
    std::string_view name;
    std::string_view unit;
    double scale; ///< From SI with z up.
    int order;    ///< How often the potential is differentiated.
};

const FieldInfo& info(Field field);

/// The fields of these names, in this order. "all", "vector" and "tensor" stand for several.
std::vector<Field> parse_fields(const std::vector<std::string>& names);

/// What an instrument measures: a weight for each field in SI units, with z up and G = 1.
using Component = std::array<double, field_count>;

/// A field as it is presented.
Component component_of(Field field, double gravitational_constant = newton_constant);

/// A component, from the values of a forward run for G = 1. Those with no weight may be NaN.
double measure(const Component& component, const std::vector<Field>& fields, const double* values);

/// The smallest set that has a kernel and holds all these fields.
FieldSet kernel_fields(const std::vector<Field>& fields);

} // namespace telar::gravity
