#include "commands.hpp"

#include <cstdio>

namespace {

int fail(const char* message, int status) {
    std::fprintf(stderr, "telar: %s\n", message);
    return status;
}

} // namespace

int main(int count, char** arguments) try {
    using namespace telar::app;
    std::vector<Entry> entries;
    entries.push_back({"gravity", "forward",
                       "Gravity, its gradients or magnetics, of prisms, a mesh or a DEM",
                       gravity_forward()});
    entries.push_back({"gravity", "terrain",
                       "Topographic effect, terrain correction and Bouguer anomaly",
                       gravity_terrain()});
    entries.push_back(
        {"gravity", "invert", "Density or susceptibility from a survey", gravity_invert()});
    entries.push_back({"acoustics", "solve", "Sound scattered or radiated by a closed surface",
                       acoustics_solve()});
    entries.push_back({"acoustics", "field", "New receivers and pictures from a saved solution",
                       acoustics_field()});
    entries.push_back({"acoustics", "refine", "Repair a mesh, and cut it finer for a frequency",
                       acoustics_refine()});
    entries.push_back({"antenna", "reconstruct",
                       "Currents, pattern and fields from a near-field scan",
                       antenna_reconstruct()});
    entries.push_back({"antenna", "image",
                       "The outline of metal objects from their scattered fields",
                       antenna_image()});
    entries.push_back(
        {"nbody", "forces", "Accelerations and potentials of point masses", nbody_forces()});
    entries.push_back({"nbody", "run", "Evolve point masses under their own gravity", nbody_run()});
    entries.push_back(
        {"nbody", "convert", "Write or draw bodies, of a file or a model", nbody_convert()});
    entries.push_back(
        {"matrix", "poly", "Polynomials of a square matrix", matrix_function("poly")});
    entries.push_back({"matrix", "exp", "Its exponential", matrix_function("exp")});
    entries.push_back({"matrix", "cos", "Its cosine", matrix_function("cos")});
    entries.push_back({"matrix", "sin", "Its sine", matrix_function("sin")});
    entries.push_back(
        {"terrain", "fit", "A polynomial surface through a grid or points", terrain_fit()});
    entries.push_back(
        {"terrain", "evaluate", "A saved surface, on a grid or at points", terrain_evaluate()});
    entries.push_back({"climate", "search", "The distance exponent that predicts stations best",
                       climate_search()});
    entries.push_back({"climate", "map", "Inverse-distance maps from stations", climate_map()});
    entries.push_back(
        {"river", "slope", "The steepest way down from each cell of a DEM", river_slope()});
    entries.push_back({"river", "drainage",
                       "Fill a DEM, and find its directions, streams and catchments",
                       river_drainage()});
    entries.push_back({"river", "route", "Hydrographs from a DEM and rain", river_route()});
    entries.push_back(
        {"river", "channel", "Water levels along a river and its tributaries", river_channel()});
    entries.push_back(
        {"amr", "run", "Evolve a gas, a wave or a flow on an adaptive mesh", amr_run()});
    entries.push_back({"", "demo", "Compute and draw a gravity survey and a scatterer", demo()});
    entries.push_back({"", "info", "Show the build, the hardware and the sensors", info()});
    entries.push_back(
        {"", "bench", "Time the built-in cases, and check their answers", benchmark()});
    dispatch(entries, count, arguments);
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
               ? 0
               : fail("cannot write to standard output", 1);
} catch (const telar::InputError& error) {
    return fail(error.what(), 2);
} catch (const telar::NumericalError& error) {
    return fail(error.what(), 3);
} catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
} catch (const std::exception& error) {
    return fail(error.what(), 1);
}
