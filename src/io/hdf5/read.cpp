#include <telar/io/hdf5/library.hpp>
#include <telar/io/module.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <cmath>
#include <functional>

namespace telar::io {
namespace hdf5 {
namespace {

/// A dataset of a particle group. OWLS and EAGLE use the second name.
struct Field {
    std::array<const char*, 2> names;
    hsize_t width;
};

constexpr Field coordinates{{"Coordinates", "Coordinates"}, 3};
constexpr Field velocities{{"Velocities", "Velocity"}, 3};
constexpr Field masses{{"Masses", "Mass"}, 1};
constexpr Field ids{{"ParticleIDs", "ParticleIDs"}, 1};
constexpr Field order{{order_name, order_name}, 1};

bool exists(hid_t file, const std::string& name) {
    return checked(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0;
}

/// Empty if there is no such attribute. Doubles hold every count within the limit exactly.
std::vector<double> numbers(hid_t file, const char* group, const char* name) {
    if (!exists(file, group) || checked(H5Aexists_by_name(file, group, name, H5P_DEFAULT)) == 0) {
        return {};
    }
    const Handle attribute(H5Aopen_by_name(file, group, name, H5P_DEFAULT, H5P_DEFAULT));
    const Handle space(H5Aget_space(attribute));
    const auto count = checked(H5Sget_simple_extent_npoints(space));
    std::vector<double> values(count <= 1000 ? count : 0);
    if (values.empty() || H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) {
        throw Error(fmt::format("{}/{} is not a short list of numbers", group, name));
    }
    return values;
}

/// Gadget-4 has moved some values from the header to the parameters.
double number(hid_t file, const char* name) {
    for (const char* group : {"Header", "Parameters"}) {
        if (const std::vector<double> values = numbers(file, group, name); !values.empty()) {
            return values.front();
        }
    }
    return 0;
}

std::uint64_t as_count(double value, const char* name) {
    if (value < 0 || value > 0x1p53 || value != std::floor(value)) {
        throw Error(fmt::format("Header/{} holds {}, which is not a count", name, value));
    }
    return static_cast<std::uint64_t>(value);
}

/// The dataset, if there is one. Throws unless it has a row of numbers for each body.
std::optional<Handle> open(hid_t file, std::size_t type, const Field& field, hsize_t rows) {
    const std::string group = group_name(type);
    for (const char* each : field.names) {
        const std::string name = group + "/" + each;
        if (!exists(file, group) || !exists(file, name)) {
            continue;
        }
        Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
        const Handle space(H5Dget_space(dataset));
        std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space)));
        checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
        if (shape != std::vector{rows, field.width} && shape != std::vector{rows * field.width}) {
            throw Error(fmt::format("{} has the shape ({}), but the header counts {} bodies of {} "
                                    "value(s)",
                                    name, fmt::join(shape, ", "), rows, field.width));
        }
        const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)));
        if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
            throw Error(name + " does not hold numbers");
        }
        return dataset;
    }
    return std::nullopt;
}

/// A dataset may have any shape and no data, and then reads as zeros.
bool is_stored(hid_t dataset, hsize_t count) {
    constexpr hsize_t best_compression = 2000;
    const bool filtered = checked(H5Pget_nfilters(Handle(H5Dget_create_plist(dataset)))) > 0;
    const hsize_t bytes = count * H5Tget_size(Handle(H5Dget_type(dataset)));
    return H5Dget_storage_size(dataset) * (filtered ? best_compression : 1) >= bytes;
}

void inspect_group(hid_t file, std::size_t type, GadgetHeader& header) {
    const hsize_t count = header.counts[type];
    const auto positions = open(file, type, coordinates, count);
    if (count == 0) {
        return;
    }
    if (!positions || !is_stored(*positions, 3 * count)) {
        throw Error(fmt::format("the file does not store the {} positions of {}/Coordinates", count,
                                group_name(type)));
    }
    if (!open(file, type, masses, count) && header.masses[type] == 0) {
        throw Error(group_name(type) + " has neither Masses nor an entry in Header/MassTable");
    }
    header.velocities += open(file, type, velocities, count) ? count : 0;
    header.ids += open(file, type, ids, count) ? count : 0;
}

void inspect(hid_t file, GadgetHeader& header) {
    std::vector<double> counts = numbers(file, "Header", "NumPart_ThisFile");
    if (counts.empty()) {
        throw Error("there is no Header/NumPart_ThisFile, so this is not a Gadget snapshot");
    }
    std::vector<double> totals = numbers(file, "Header", "NumPart_Total");
    std::vector<double> table = numbers(file, "Header", "MassTable");
    for (std::size_t type = gadget_types; type < counts.size(); ++type) {
        if (counts[type] != 0) {
            throw Error(fmt::format("{} is not supported; types go up to 5", group_name(type)));
        }
    }
    counts.resize(gadget_types);
    totals.resize(gadget_types);
    table.resize(gadget_types);
    for (std::size_t type = 0; type < gadget_types; ++type) {
        header.counts[type] = as_count(counts[type], "NumPart_ThisFile");
        header.totals[type] = static_cast<std::uint32_t>(as_count(totals[type], "NumPart_Total"));
        header.masses[type] = table[type];
        inspect_group(file, type, header);
    }
    header.time = number(file, "Time");
    header.redshift = number(file, "Redshift");
    header.box_size = number(file, isolated_name) == 0 ? number(file, "BoxSize") : 0;
    header.softening = number(file, softening_name);
    header.omega_matter = number(file, "Omega0");
    header.comoving = number(file, "ComovingIntegrationOn") != 0;
    header.files = static_cast<std::int64_t>(
        as_count(number(file, "NumFilesPerSnapshot"), "NumFilesPerSnapshot"));
}

/// Reads a field of every group that has it, and returns the number of bodies in those.
template <class T>
std::size_t read_field(hid_t file, const GadgetHeader& header, const Field& field,
                       std::vector<T>& target, std::size_t first) {
    std::size_t found = 0;
    for (std::size_t type = 0; type < gadget_types; first += header.counts[type++]) {
        const hsize_t count = header.counts[type];
        const auto dataset = count == 0 ? std::nullopt : open(file, type, field, count);
        if (!dataset || target.empty()) {
            continue;
        }
        hid_t memory_type = H5T_NATIVE_DOUBLE;
        if constexpr (std::is_same_v<T, std::int64_t>) {
            // A conversion would clip unsigned ids to 2⁶³ − 1.
            const bool is_unsigned = H5Tget_sign(Handle(H5Dget_type(*dataset))) == H5T_SGN_NONE;
            memory_type = is_unsigned ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
        }
        checked(H5Dread(*dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &target[first]));
        found += count;
    }
    return found;
}

bool is_permutation(const std::vector<std::int64_t>& places) {
    std::vector<bool> taken(places.size());
    for (const std::int64_t place : places) {
        if (place < 0 || std::cmp_greater_equal(place, places.size()) || taken[place]) {
            return false;
        }
        taken[place] = true;
    }
    return true;
}

/// A file from which another program has dropped bodies keeps its own order.
void restore_order(hid_t file, const GadgetHeader& header, Bodies& bodies) {
    std::vector<std::int64_t> places(bodies.size());
    if (read_field(file, header, order, places, 0) != places.size() || !is_permutation(places)) {
        return;
    }
    const auto move = [&]<class T>(std::vector<T>& values) {
        std::vector<T> moved(values.size());
        for (std::size_t row = 0; row < values.size(); ++row) {
            moved[places[row]] = values[row];
        }
        values = std::move(moved);
    };
    move(bodies.masses);
    move(bodies.positions);
    move(bodies.velocities);
    move(bodies.ids);
    move(bodies.types);
}

void with_file(const std::filesystem::path& path, const std::function<void(hid_t)>& use) {
    const Session session;
    try {
        use(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access())));
    } catch (const Error& error) {
        fail_at(path, 0, fmt::format("cannot read as Gadget HDF5: {}", error.what()));
    }
}

} // namespace
} // namespace hdf5

void telar_inspect_hdf5(const std::filesystem::path& path, GadgetHeader& header) {
    hdf5::with_file(path, [&](hid_t file) { hdf5::inspect(file, header); });
}

void telar_read_hdf5(const std::filesystem::path& path, const GadgetHeader& header, Bodies& bodies,
                     std::size_t first) {
    using namespace hdf5;
    with_file(path, [&](hid_t file) {
        read_field(file, header, masses, bodies.masses, first);
        read_field(file, header, coordinates, bodies.positions, first);
        read_field(file, header, velocities, bodies.velocities, first);
        read_field(file, header, ids, bodies.ids, first);
        if (header.count() == bodies.positions.size()) {
            restore_order(file, header, bodies);
        }
    });
}

} // namespace telar::io
