#include <telar/io/hdf5/library.hpp>
#include <telar/io/module.hpp>

#include <cmath>

namespace telar::io {
namespace hdf5 {
namespace {

using Counts = std::array<std::uint32_t, gadget_types>;

/// No times are stored, so that equal bodies give equal files.
Handle timeless(hid_t kind) {
    Handle properties(H5Pcreate(kind));
    checked(H5Pset_obj_track_times(properties, false));
    return properties;
}

Handle create_group(hid_t file, const std::string& name) {
    return Handle(
        H5Gcreate2(file, name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

template <class T>
void write_attribute(hid_t group, const char* name, hid_t type, const T& value) {
    const hsize_t count = gadget_types;
    const Handle space(std::is_arithmetic_v<T> ? H5Screate(H5S_SCALAR)
                                               : H5Screate_simple(1, &count, nullptr));
    const Handle attribute(H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, &value));
}

/// Zero, so that yt fits its domain to the bodies, unless that domain would have no volume.
double box_size(const Bodies& bodies) {
    Box box;
    double reach = 0;
    for (const Point& point : bodies.positions) {
        box.include(point);
        reach = std::max({reach, std::abs(point[0]), std::abs(point[1]), std::abs(point[2])});
    }
    if (std::min({box.side(0), box.side(1), box.side(2)}) > 0) {
        return 0;
    }
    return reach > 0 ? 4 * reach : 1;
}

void write_header(hid_t file, const Counts& counts, const Bodies& bodies, double softening) {
    // pynbody takes the time from Time_GYR alone, and assumes kpc and km/s for the rest.
    constexpr double gigayears_per_unit = 0.977792;
    const Handle header = create_group(file, "Header");
    write_attribute(header, "NumPart_ThisFile", H5T_NATIVE_UINT32, counts);
    write_attribute(header, "NumPart_Total", H5T_NATIVE_UINT32, counts);
    write_attribute(header, "NumPart_Total_HighWord", H5T_NATIVE_UINT32, Counts{});
    write_attribute(header, "MassTable", H5T_NATIVE_DOUBLE, std::array<double, gadget_types>{});
    write_attribute(header, "Time", H5T_NATIVE_DOUBLE, bodies.time);
    write_attribute(header, "Time_GYR", H5T_NATIVE_DOUBLE, bodies.time * gigayears_per_unit);
    write_attribute(header, "BoxSize", H5T_NATIVE_DOUBLE, box_size(bodies));
    write_attribute(header, softening_name, H5T_NATIVE_DOUBLE, softening);
    write_attribute(header, "HubbleParam", H5T_NATIVE_DOUBLE, 1.0);
    for (const char* name : {"Redshift", "Omega0", "OmegaLambda"}) {
        write_attribute(header, name, H5T_NATIVE_DOUBLE, 0.0);
    }
    for (const char* name : {"NumFilesPerSnapshot", "Flag_DoublePrecision", isolated_name}) {
        write_attribute(header, name, H5T_NATIVE_INT, 1);
    }
}

/// Writes `value(body)` for each member, a block at a time.
void write_dataset(hid_t group, const char* name, hid_t type,
                   std::span<const std::uint32_t> members, const auto& value) {
    using Row = decltype(value(0));
    constexpr std::size_t block_rows = 65536;
    constexpr int rank = std::is_same_v<Row, Point> ? 2 : 1;
    const std::array<hsize_t, 2> shape{members.size(), 3};
    const Handle space(H5Screate_simple(rank, shape.data(), nullptr));
    Handle dataset(H5Dcreate2(group, name, type, space, H5P_DEFAULT, timeless(H5P_DATASET_CREATE),
                              H5P_DEFAULT));
    std::vector<Row> block;
    for (std::size_t first = 0; first < members.size(); first += block_rows) {
        block.resize(std::min(block_rows, members.size() - first));
        std::ranges::transform(members.subspan(first, block.size()), block.begin(), value);
        const std::array<hsize_t, 2> start{first, 0};
        const std::array<hsize_t, 2> size{block.size(), 3};
        checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, size.data(),
                                    nullptr));
        const Handle memory(H5Screate_simple(rank, size.data(), nullptr));
        checked(H5Dwrite(dataset, type, memory, space, H5P_DEFAULT, block.data()));
    }
    dataset.close();
}

void write_group(hid_t group, std::span<const std::uint32_t> members, const Bodies& bodies,
                 const Forces& forces) {
    const auto write = [&](const char* name, const auto& values) {
        if (!values.empty()) {
            write_dataset(group, name, H5T_NATIVE_DOUBLE, members,
                          [&](std::size_t body) { return values[body]; });
        }
    };
    write("Coordinates", bodies.positions);
    write("Velocities", bodies.velocities);
    write("Masses", bodies.masses);
    write("Acceleration", forces.accelerations);
    write("Potential", forces.potentials);
    const bool negative = std::ranges::any_of(bodies.ids, [](std::int64_t id) { return id < 0; });
    write_dataset(group, "ParticleIDs", negative ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, members,
                  [&](std::size_t body) { return bodies.id(body); });
    if (!std::ranges::is_sorted(bodies.types)) {
        write_dataset(group, order_name, H5T_NATIVE_UINT32, members,
                      [](std::uint32_t body) { return body; });
    }
}

} // namespace
} // namespace hdf5

void telar_write_hdf5(const std::filesystem::path& path, const Bodies& bodies,
                      const Forces& forces) {
    using namespace hdf5;
    std::array<std::vector<std::uint32_t>, gadget_types> members;
    Counts counts{};
    for (std::uint32_t body = 0; body < bodies.size(); ++body) {
        const std::size_t type = bodies.types.empty() ? 1 : bodies.types[body];
        members[type].push_back(body);
        ++counts[type];
    }
    const Session session;
    Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, file_access()));
    write_header(file, counts, bodies, forces.softening);
    for (std::size_t type = 0; type < gadget_types; ++type) {
        if (counts[type] != 0) {
            write_group(create_group(file, group_name(type)), members[type], bodies, forces);
        }
    }
    file.close();
}

} // namespace telar::io
