#include "solver_options.hpp"

#include "../common/job.hpp"
#include "values.hpp"

#include <telar/io/spill_file.hpp>

namespace telar::app {

std::vector<Option> SolverOptions::options() {
    tuning::Settings& knobs = solve_.knobs;
    return {
        {"--tolerance", &solve_.tolerance, "T",
         "The relative error of the product and the field, and the residual (default 1e-3)"},
        {"--residual", &solve_.residual, "R", "The relative residual, if it is to differ"},
        {"--method", &knobs["method"], "NAME",
         "dense, fmm, fmm-fft or multilevel (default: the fastest)"},
        {"--field-method", &field_method_, "NAME", field_methods},
        {"--precision", &knobs["precision"], "single|double",
         "Default: single where the tolerance allows"},
        {"--near", &knobs["near"], "stored|recomputed",
         "The near field (default: as memory allows)"},
        {"--placement", &knobs["placement"], "free|thesis",
         "thesis translates on the cores and does the rest on the GPU"},
        {"--preconditioner", &knobs["preconditioner"], "inverse|none",
         "Default: a sparse approximate inverse"},
        {"--group-size", &solve_.group_size, "A", "The side of the largest leaves, in wavelengths"},
        {"--coupling", &solve_.coupling, "S",
         "The weight of Burton-Miller (default 1); 0 drops it"},
        {"--iterations", &solve_.most_iterations, "N", "The most iterations (default 500)"},
        {"--restart", &solve_.restart, "N", "Restart GMRES after so many iterations"},
        {"--memory", &memory_, "SIZE", "What a rank may take, as 500M or 8G (default: most)"},
        {"--spill", &spill_folder_, "FOLDER", "Where the Krylov basis goes when memory is full"},
        {"--dry-run", &dry_run, "", "Forecast time and memory, and compute nothing"},
    };
}

void SolverOptions::prepare() {
    solve_.knobs = given_knobs(solve_.knobs);
    if (!memory_.empty()) {
        solve_.memory_bytes = parse_bytes("--memory", memory_);
    }
    if (!spill_folder_.empty()) {
        spill_ = std::make_unique<io::SpillFile>(spill_folder_);
        solve_.spill = spill_.get();
    }
}

acoustics::FieldOptions SolverOptions::field() const {
    const auto precision = solve_.knobs.find("precision");
    return {solve_.tolerance,
            given_knobs({{"method", field_method_},
                         {"precision", precision == solve_.knobs.end() ? "" : precision->second}}),
            false, solve_.memory_bytes};
}

} // namespace telar::app
