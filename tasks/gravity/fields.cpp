#include <telar/runtime/error.hpp>
#include <telar/tasks/gravity/fields.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace telar::gravity {

const FieldInfo& info(Field field) {
    static constexpr std::array<FieldInfo, field_count> table{{{"potential", "J/kg", 1, 0},
                                                               {"g_e", "mGal", 1e5, 1},
                                                               {"g_n", "mGal", 1e5, 1},
                                                               {"g_z", "mGal", -1e5, 1},
                                                               {"g_ee", "Eötvös", 1e9, 2},
                                                               {"g_nn", "Eötvös", 1e9, 2},
                                                               {"g_zz", "Eötvös", 1e9, 2},
                                                               {"g_en", "Eötvös", 1e9, 2},
                                                               {"g_ez", "Eötvös", -1e9, 2},
                                                               {"g_nz", "Eötvös", -1e9, 2}}};
    return table.at(static_cast<std::size_t>(field));
}

std::vector<Field> parse_fields(const std::vector<std::string>& names) {
    std::vector<Field> fields;
    for (std::string name : names) {
        std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
        bool known = false;
        for (int index = 0; index < field_count; ++index) {
            const auto field = static_cast<Field>(index);
            const int order = info(field).order;
            if (name == info(field).name || name == "all" || (name == "vector" && order == 1) ||
                (name == "tensor" && order == 2)) {
                known = true;
                if (std::ranges::count(fields, field) == 0) {
                    fields.push_back(field);
                }
            }
        }
        if (!known) {
            throw InputError(fmt::format(
                "there is no field '{}'; choose from potential, g_e, g_n, g_z, g_ee, g_nn, "
                "g_zz, g_en, g_ez, g_nz, vector, tensor and all; or from b_e, b_n, b_u, tmi and "
                "magnetic",
                name));
        }
    }
    return fields;
}

Component component_of(Field field, double gravitational_constant) {
    Component component{};
    component.at(static_cast<std::size_t>(field)) = info(field).scale * gravitational_constant;
    return component;
}

double measure(const Component& component, const std::vector<Field>& fields, const double* values) {
    double sum = 0;
    for (const Field field : fields) {
        const double weight = component.at(static_cast<std::size_t>(field));
        sum += weight != 0 ? weight * *values / info(field).scale : 0;
        ++values;
    }
    return sum;
}

FieldSet kernel_fields(const std::vector<Field>& fields) {
    for (const FieldSet set : {vertical_gravity, tensor, potential_and_vector, vector_and_tensor}) {
        if (std::ranges::all_of(fields, [&](Field field) { return set.has(field); })) {
            return set;
        }
    }
    return all_fields;
}

} // namespace telar::gravity
