#include "model_file.hpp"

#include <telar/io/text.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr auto format = "telar terrain model";
constexpr int version = 1;

/// A row for each degree in y.
Json rows_of(const std::vector<double>& numbers, const terrain::Terms& terms) {
    Json rows = Json::array();
    for (auto first = numbers.begin(); first != numbers.end();
         first += static_cast<std::ptrdiff_t>(terms.x_degree + 1)) {
        rows.emplace_back(
            std::vector(first, first + static_cast<std::ptrdiff_t>(terms.x_degree + 1)));
    }
    return rows;
}

std::size_t count_of(const Json& number) {
    refuse_if(!number.is_number_unsigned(), number.dump() + " is not a whole number from 0");
    return number;
}

SavedModel model_of(const Json& json) {
    refuse_if(!json.is_object() || json.value("format", "") != format,
              "this is no model from `telar terrain fit`");
    refuse_if(count_of(json.at("version")) > version,
              fmt::format("its version is {}, and this Telar reads up to {}",
                          json.at("version").dump(), version));
    const auto basis = [&](const char* name) {
        const Json& axis = json.at(name);
        return terrain::Basis{axis.at("first"), axis.at("last"),
                              axis.at("basis") == "chebyshev" ? 0 : count_of(axis.at("nodes"))};
    };
    SavedModel saved{{{pick("terms", json.at("terms"), {"total", "tensor"}) == 0,
                       count_of(json.at("x").at("degree")), count_of(json.at("y").at("degree"))},
                      basis("x"),
                      basis("y"),
                      json.at("level")},
                     {}};
    for (const std::vector<double>& row :
         json.at("coefficients").get<std::vector<std::vector<double>>>()) {
        refuse_if(row.size() != saved.model.terms.x_degree + 1,
                  "a row of coefficients does not fit the degree in x");
        saved.model.coefficients.insert(saved.model.coefficients.end(), row.begin(), row.end());
    }
    refuse_if(std::max(saved.model.x.nodes, saved.model.y.nodes) > io::raster_side_limit,
              "an axis has too many nodes");
    terrain::check(saved.model);
    const Json& data = json.at("data");
    saved.data = {{data.at("geographic"), data.at("coordinate_unit"), data.at("unit"),
                   data.at("reference_system")},
                  data.at("name")};
    if (data.contains("grid")) {
        const auto ruler = [&](const char* name) {
            const Json& axis = data.at("grid").at(name);
            return Ruler{count_of(axis.at("cells")), axis.at("edge"), axis.at("step")};
        };
        saved.data.frame = {ruler("x"), ruler("y")};
    }
    return saved;
}

} // namespace

Json describe(const terrain::Fit& fit) {
    Json json{{"rmse", fit.rmse},     {"r2", fit.r2},
              {"count", fit.count},   {"rank", fit.model.terms.count()},
              {"method", fit.method}, {"condition", fit.condition}};
    if (fit.method == "iterative") {
        json["rank"] = nullptr;
        json["iterations"] = fit.iterations;
    }
    if (fit.loss != terrain::Loss::squares) {
        json["robust"] = {{"loss", fit.loss == terrain::Loss::huber ? "huber" : "tukey"},
                          {"scale", fit.scale},
                          {"reweightings", fit.reweightings},
                          {"converged", fit.converged}};
    }
    return json;
}

void write_model(const Path& path, const terrain::Fit& fit, const Provenance& data) {
    const terrain::Model& model = fit.model;
    const auto axis = [](const terrain::Basis& basis, std::size_t degree) {
        Json json{{"degree", degree},
                  {"basis", basis.nodes == 0 ? "chebyshev" : "gram"},
                  {"first", basis.first},
                  {"last", basis.last}};
        if (basis.nodes > 0) {
            json["nodes"] = basis.nodes;
        }
        return json;
    };
    Json json{{"format", format},
              {"version", version},
              {"fit", describe(fit)},
              {"data",
               {{"name", data.name},
                {"unit", data.value_unit},
                {"geographic", data.geographic},
                {"coordinate_unit", data.coordinate_unit},
                {"reference_system", data.reference_system}}},
              {"terms", model.terms.total ? "total" : "tensor"},
              {"x", axis(model.x, model.terms.x_degree)},
              {"y", axis(model.y, model.terms.y_degree)},
              {"level", model.level},
              {"coefficients", rows_of(model.coefficients, model.terms)}};
    if (data.frame) {
        const auto ruler = [](const Ruler& own) {
            return Json{{"cells", own.cells}, {"edge", own.edge}, {"step", own.step}};
        };
        json["data"]["grid"] = {{"x", ruler(data.frame->x)}, {"y", ruler(data.frame->y)}};
    }
    if (model.terms.degree() <= 10) {
        const terrain::Monomials powers = terrain::monomials(model);
        // They are left out where rounding them would spoil the surface.
        if (powers.error <= std::max(1e-3 * fit.rmse, 1e6 * fit.rounding)) {
            json["monomials"] = {{"error", powers.error},
                                 {"coefficients", rows_of(powers.coefficients, model.terms)}};
        }
    }
    write_json(path, json);
}

SavedModel read_model(const Path& path) {
    const io::Text text(path);
    try {
        return model_of(Json::parse(text.content));
    } catch (const Json::exception& error) {
        io::fail_at(
            path, 0,
            fmt::format("this is no whole model from `telar terrain fit`: {}", error.what()));
    } catch (const InputError& error) {
        io::fail_at(path, 0, error.what());
    }
}

} // namespace telar::app
