// Independent answers from the reference data, where that is present.

#include "../../../apps/gravity/inputs.hpp"
#include "support.hpp"

#include <telar/io/table.hpp>
#include <telar/tasks/gravity/roughness.hpp>

#include <ranges>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

struct Reference {
    std::vector<Point> stations;
    std::vector<double> values;
};

Reference read_reference(const std::filesystem::path& path) {
    std::vector<io::Column> columns{{{"easting"}}, {{"northing"}}, {{"upward"}}};
    for (const Field field : ten_fields) {
        columns.push_back({{std::string(info(field).name)}});
    }
    const io::Table table = io::read_table(path, columns, true);
    Reference reference;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        reference.stations.push_back(
            {table.columns[0][row], table.columns[1][row], table.columns[2][row]});
        for (std::size_t column = 3; column < columns.size(); ++column) {
            reference.values.push_back(table.columns[column][row]);
        }
    }
    return reference;
}

constexpr std::array tolerances{1e-3, 1e-5, 1e-7, 1e-9};

/// Returns the count of buried stations.
std::size_t check_survey(const std::vector<Prism>& prisms, const std::filesystem::path& path) {
    Runtime runtime;
    const Reference reference = read_reference(path);
    std::size_t buried = 0;
    for (const char* method : {"direct", "tree", "vertices"}) {
        for (const double tolerance : tolerances) {
            INFO(std::string(method), " to ", tolerance);
            const ForwardResult result =
                forward(runtime, prisms, reference.stations,
                        {ten_fields, tolerance, newton_constant, {{"method", method}}});
            CHECK(peak_error(result.values, reference.values) < tolerance);
            buried = result.buried_stations;
        }
    }
    return buried;
}

/// The worst error of one row, over the norms of its potential, vector and tensor.
double row_error(const double* found, const double* expected, const std::vector<Field>& fields) {
    std::array<double, 3> norm{};
    for (const Field field : ten_fields) {
        const double value = expected[static_cast<int>(field)];
        norm.at(info(field).order) += std::isnan(value) ? 0 : value * value;
    }
    double worst = 0;
    for (const Field field : fields) {
        const double value = expected[static_cast<int>(field)];
        const double scale =
            norm.at(info(field).order) > 0 ? std::sqrt(norm.at(info(field).order)) : 1e-3;
        worst = std::isnan(*found) == std::isnan(value)
                    ? std::fmax(worst, std::abs(*found - value) / scale)
                    : INFINITY;
        ++found;
    }
    return worst;
}

} // namespace

TEST_CASE(
    "every row of hard_prisms.csv is met to 1e-9, by every kernel, alone and among the others") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    Runtime runtime;
    const std::vector<Prism> prisms = app::read_prisms(*data / "hard_prisms.csv").prisms;
    const Reference reference = read_reference(*data / "hard_prisms.csv");
    REQUIRE(prisms.size() == 573);
    for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
             {"g_z"}, {"potential", "vector"}, {"tensor"}, {"vector", "tensor"}, {"all"}}) {
        const std::vector<Field> fields = parse_fields(names);
        std::vector<double> together;
        for (std::size_t row = 0; row < prisms.size(); ++row) {
            INFO("row ", row, " with ", names[0]);
            if (row == 0 || prisms[row].density != prisms[row - 1].density) {
                together = forward(runtime, {prisms[row]}, reference.stations, {fields}).values;
            }
            const double* expected = &reference.values[row * field_count];
            CHECK(row_error(&together[row * fields.size()], expected, fields) < 1e-9);
            if (fields.size() == 1 || fields.size() == field_count) {
                CHECK(row_error(forward(runtime, {prisms[row]}, {reference.stations[row]}, {fields})
                                    .values.data(),
                                expected, fields) < 1e-9);
            }
        }
    }
}

TEST_CASE("the seven spheres meet their reference") {
    const bench::Model model = bench::seven_spheres();
    CHECK(model.prisms.size() == 251'946);
    if (const auto data = reference_data("gravity")) {
        CHECK(model.stations[3030] == read_reference(*data / "seven_spheres_ref.csv").stations[0]);
        check_survey(model.prisms, *data / "seven_spheres_ref.csv");
    }
}

TEST_CASE("the block and the sphere meet their reference") {
    if (const auto data = reference_data("gravity")) {
        check_survey(
            app::read_mesh_model(*data / "Mesh_10m.msh", *data / "Block_sphere_model.den", {})
                .prisms,
            *data / "block_sphere_ref.csv");
    }
}

TEST_CASE(
    "the tree meets every row of hard_prisms.csv, and the vertices do or say that they cannot") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    Runtime runtime;
    const std::vector<Prism> prisms = app::read_prisms(*data / "hard_prisms.csv").prisms;
    const Reference reference = read_reference(*data / "hard_prisms.csv");
    std::size_t met = 0;
    for (std::size_t row = 0; row < prisms.size(); ++row) {
        const double tolerance = tolerances.at(row % tolerances.size());
        const auto attempt = [&](const char* method) {
            return ForwardPlan({&prisms[row], 1}, {&reference.stations[row], 1},
                               {ten_fields, tolerance, newton_constant, {{"method", method}}})
                .attempt(runtime);
        };
        const double* expected = &reference.values[row * field_count];
        INFO("row ", row);
        CHECK(row_error(attempt("tree").values.data(), expected, ten_fields) < tolerance);
        if (const ForwardResult corners = attempt("vertices");
            corners.error_estimate <= tolerance) {
            CHECK(row_error(corners.values.data(), expected, ten_fields) < 2 * tolerance);
            ++met;
        }
    }
    CHECK(met > prisms.size() / 2);
}

TEST_CASE("the layers' convolution meets the reference of the seven spheres, a station at a time") {
    if (const auto data = reference_data("gravity")) {
        // The survey's spacing is not the mesh's, so each station is a grid of its own.
        Runtime runtime;
        const Reference reference = read_reference(*data / "seven_spheres_ref.csv");
        const std::vector<Prism> prisms = bench::seven_spheres().prisms;
        for (std::size_t row = 0; const double tolerance : {1e-3, 1e-9}) {
            const ForwardResult result =
                forward(runtime, prisms, {reference.stations[row]},
                        {ten_fields, tolerance, newton_constant, {{"method", "fft"}}});
            CHECK(row_error(result.values.data(), &reference.values[row++ * field_count],
                            ten_fields) < tolerance);
        }
    }
}

TEST_CASE("the block and the sphere have their magnetic anomaly") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    Runtime runtime;
    auto magnets =
        app::read_mesh_magnets(*data / "Mesh_10m.msh", *data / "Block_sphere_model.den", {})
            .magnets;
    std::ranges::for_each(magnets, [](Magnet& magnet) { magnet.susceptibility /= 100; });
    const std::filesystem::path path = *data / "block_sphere_ref.csv";
    const std::vector<Point> stations = read_reference(path).stations;
    for (const auto& [name, field] :
         {std::pair{"tmi_i90_d0", Polar{50'000, 90, 0}}, {"tmi_im35_d20", {50'000, -35, 20}}}) {
        const std::vector<double> expected =
            io::read_table(path, std::array{io::Column{{name}}}).columns[0];
        for (const char* method : {"direct", "tree", "vertices"}) {
            const MagneticOptions options{.inducing = field, .knobs = {{"method", method}}};
            CHECK(peak_error(MagneticPlan(magnets, stations, options).run(runtime).values, expected,
                             1) < 1e-8);
        }
    }
}

TEST_CASE("the Bushveld's topography meets its reference") {
    if (const auto data = reference_data("gravity"); data && has_module("gdal")) {
        app::GravityModel model = app::read_dem(*data / "bushveld_dem.grd", {});
        app::add_columns(model, model.dems.at(0), {});
        CHECK(check_survey(model.prisms, *data / "bushveld_ref.csv") == 29);
        Runtime runtime;
        const Reference reference = read_reference(*data / "bushveld_ref.csv");
        for (const char* method : {"terrain", "direct"}) {
            for (const double tolerance : tolerances) {
                const TerrainOptions options{.tolerance = tolerance, .knobs = {{"method", method}}};
                const ForwardResult result =
                    TerrainPlan(model.dems, reference.stations, options).run(runtime);
                CHECK(peak_error(result.values, columns(reference.values, {Field::g_z}), 1) <
                      tolerance);
                CHECK(result.buried_stations == 29);
            }
        }
    }
}

TEST_CASE("an inversion of the reference's g_z or tmi finds the block and the sphere") {
    const auto data = reference_data("gravity");
    if (!data) {
        return;
    }
    Runtime runtime;
    const std::filesystem::path path = *data / "block_sphere_ref.csv";
    const io::UbcMesh mesh = io::read_ubc_mesh(*data / "Mesh_10m.msh");
    InverseProblem problem;
    problem.stations = read_reference(path).stations;
    std::vector<Box> cells(mesh.cells());
    std::ranges::generate(cells,
                          [&, cell = std::size_t{0}]() mutable { return mesh.cell(cell++); });
    const std::vector<double> ground = survey_heights({}, cells, problem.stations);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (cells[cell].high[2] <= ground[cell]) {
            problem.cells.push_back(cells[cell]);
        }
    }
    const Polar earth{50'000, -35, 20};
    for (const auto& [name, component] :
         {std::pair{"g_z", component_of(Field::g_z)},
          {"tmi_im35_d20", magnetic_component(earth.direction(), induced_by(earth))}}) {
        problem.components = {component};
        problem.data = io::read_table(path, std::array{io::Column{{name}}}).columns[0];
        problem.errors.assign(problem.data.size(), 0.01 * std::ranges::max(problem.data));
        const InversionResult result = InversionPlan(problem, {.lower = 0}).run(runtime);
        CHECK(result.failure.empty());
        // One body lies on each side of x = 250 m, and the strongest cell there is near its centre.
        for (const Point& body : {Point{185, 255, 205}, {320, 250, 200}}) {
            const auto strength = [&](std::size_t cell) {
                return (problem.cells[cell].centre(0) > 250) == (body[0] > 250) ? result.model[cell]
                                                                                : 0;
            };
            const Box& found = problem.cells[std::ranges::max(
                std::views::iota(std::size_t{0}, problem.cells.size()), {}, strength)];
            INFO(std::string(name), " at x = ", body[0]);
            CHECK(std::sqrt(squared_gap(found, {body, body})) < 20);
        }
    }
}
