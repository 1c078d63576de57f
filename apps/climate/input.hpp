#pragma once

// What both climate commands take: the network, how it is weighed, and the search for exponents.

#include "../common/job.hpp"
#include "calendar.hpp"
#include "records.hpp"

#include <telar/tasks/climate/search.hpp>

namespace telar::app {

class ClimateInput {
public:
    std::vector<Option> options();
    std::vector<Path> files() const;
    /// Sets the members below.
    void read();

    bool groups_given() const { return !by_.empty(); }
    /// Finds each group's curve, and tells and reports the best exponents.
    std::vector<climate::Curve> search(Job& job, Runtime& runtime) const;
    /// Says the notices, and reports what was read.
    void tell(Job& job) const;
    /// "great circle, 8 nearest", say.
    std::string describe() const;

    Records records;
    climate::Weighting weighting;
    climate::Scan scan;
    std::vector<Span> groups;
    RecordOptions given;
    std::string metric;

private:
    void keep_dates();
    void inspect_stations();

    std::string by_, exponents_ = "0,25,0.1", lapse_, from_, to_;
    std::optional<int> nearest_;
    int least_ = 1;
};

} // namespace telar::app
