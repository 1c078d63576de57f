#pragma once

#include "../support/support.hpp"

#include <nlohmann/json.hpp>

namespace telar::test {

/// A folder with one prism and three stations, in which the program runs.
struct Workshop : Folder {
    Workshop() {
        write("prisms.csv",
              "west,east,south,north,bottom,top,density\n-50,50,-50,50,-150,-50,500\n");
        write("stations.csv", "x,y,elevation\n200,0,0\n0,0,0\n100,0,0\n");
    }

    Outcome telar(const std::string& arguments, const std::string& launcher = "") const {
        return shell("cd " + path().string() + " && " + launcher + built("apps/telar").string() +
                     " " + arguments);
    }

    Outcome forward(const std::string& arguments, const std::string& launcher = "") const {
        return telar("gravity forward --prisms prisms.csv --stations stations.csv " + arguments,
                     launcher);
    }

    nlohmann::json json(std::string_view name) const { return nlohmann::json::parse(read(name)); }
};

inline std::string from_hex(std::string_view digits) {
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
    }
    return bytes;
}

} // namespace telar::test
