#include "support/support.hpp"

#include <fmt/core.h>

using namespace telar::test;

TEST_CASE("the examples for matrices, gauges and floods print their answers") {
    CHECK_HAS(shell(built("examples/markov").string()).output,
              "up 0.8947, degraded 0.0877, down 0.0176");
    CHECK_HAS(shell(built("examples/gauges").string()).output, "R2 0.966");
    CHECK_HAS(shell(built("examples/flood").string()).output, "4.04 km2, peak 11.2 m3/s");
}

TEST_CASE("the examples with equations of their own check their answers") {
    const Folder folder;
    CHECK(shell(built("examples/sine_gordon").string()).status == 0);
    CHECK(shell(fmt::format("cd {} && {}", folder.path().string(),
                            built("examples/shallow_water").string()))
              .status == 0);
    CHECK(folder.read("tank/Header").starts_with("HyperCLaw-V1.1\n3\nh\nhu\nhv\n2\n7\n2\n"));
}

TEST_CASE("an installed Telar runs, and builds a program through pkg-config") {
    if (!std::filesystem::exists(built("build.ninja"))) {
        skip("no build tree");
        return;
    }
    const Folder folder;
    const Outcome outcome = shell(fmt::format(R"sh(set -e
        meson install -C {0} --destdir {1} --no-rebuild --quiet
        prefix=$(dirname "$(dirname "$(find {1} -name telar -type f)")")
        $prefix/bin/telar gravity forward --prisms <(echo west,east,south,north,bottom,top,density) --grid 0,1,0,1,2,2,0
        flags=$(pkg-config --define-variable=prefix=$prefix --cflags --libs $prefix/lib/pkgconfig/telar.pc)
        c++ -std=c++20 examples/pi.cpp $flags -o {1}/pi
        {1}/pi
        printf '%s\n' sine_gordon shallow_water | xargs -P 2 -I @ c++ -std=c++20 examples/@.cpp $flags -o {1}/@
        {1}/sine_gordon
        cd $prefix/include
        find telar -name '*.hpp' -printf '#include <%p>\n' | c++ -std=c++20 -fsyntax-only -I. -x c++ -)sh",
                                              built("").string(), folder.path().string()));
    CHECK_MESSAGE(outcome.status == 0, outcome.output);
    CHECK_HAS(outcome.output, "easting,northing,upward,g_z");
    CHECK_HAS(outcome.output, "the kink is within");
    CHECK_HAS(outcome.output, "pi = 3.14159265359");
}
