#include "results.hpp"

#include <telar/io/picture.hpp>
#include <telar/io/text.hpp>

namespace telar::app {

std::vector<Option> ResultOptions::options() {
    return {
        {"--receivers", &receivers, "FILE|SHAPE",
         "A table of x, y, z in m; plane:AXIS,LEVEL,U0,U1,V0,V1,NU,NV; ring:AXIS,RADIUS,N[,X,Y,Z]; "
         "or sphere:RADIUS,N[,X,Y,Z]. Repeat it for more"},
        {"-o,--output", &output, "FILE.csv",
         "The pressure at the receivers (default: standard output)"},
        {"--surface", &surface, "FILE.vtu|pvd|csv", "The pressure on each triangle"},
        {"--far-field", &far_field, "FILE.csv", "The far field and the target strength"},
        {"--directions", &directions, "FILE|grid:STEP",
         "Of the far field: a table of theta_deg and phi_deg, or a grid (default grid:5)"},
        {"--plot", &plot, "FILE.png", "A picture of the level on the surface"},
        {"--directivity", &directivity, "FILE.png", "Polar plots of the far field"},
        {"--time-sign", &time_sign, "plus|minus",
         "The time factor of inputs and outputs: exp(+jωt), the default, or exp(−iωt)"},
    };
}

void ResultOptions::check() const {
    refuse_if(!output.empty() && receivers.empty(), "-o needs --receivers");
    refuse_if(!directions.empty() && far_field.empty(), "--directions needs --far-field");
    require_extension(output, ".csv", "-o");
    require_extension(far_field, ".csv", "--far-field");
    require_extension(plot, ".png", "--plot");
    require_extension(directivity, ".png", "--directivity");
    const std::string kind = io::folded(surface.extension().string());
    refuse_if(!surface.empty() && kind != ".vtu" && kind != ".pvd" && kind != ".csv",
              "--surface writes a .vtu, .pvd or .csv file, not '" + surface.string() + "'");
    parse_time_sign(time_sign);
    if (!plot.empty() || !directivity.empty()) {
        io::check_pictures();
    }
}

std::vector<Path> ResultOptions::inputs() const {
    std::vector<Path> paths(receivers.begin(), receivers.end());
    paths.emplace_back(directions);
    return paths;
}

bool ResultOptions::any() const {
    return !receivers.empty() ||
           std::ranges::any_of(outputs(), [](const Path& path) { return !path.empty(); });
}

} // namespace telar::app
