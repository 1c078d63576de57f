// The blast of `telar amr run --problem blast`, as a problem generator for Athena++. At the end it
// writes cells.bin: the centre, the side and the density of each leaf cell, as doubles.

#include "../athena.hpp"
#include "../coordinates/coordinates.hpp"
#include "../eos/eos.hpp"
#include "../hydro/hydro.hpp"
#include "../mesh/mesh.hpp"
#include "../parameter_input.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace {

Real threshold;

template <class Visit>
void each_cell(MeshBlock* block, Visit visit) {
    for (int k = block->ks; k <= block->ke; ++k) {
        for (int j = block->js; j <= block->je; ++j) {
            for (int i = block->is; i <= block->ie; ++i) {
                visit(k, j, i, block->pcoord->x1v(i), block->pcoord->x2v(j), block->pcoord->x3v(k));
            }
        }
    }
}

int judge(MeshBlock* block) {
    const AthenaArray<Real>& w = block->phydro->w;
    Real most = 0;
    each_cell(block, [&](int k, int j, int i, Real, Real, Real) {
        const Real x = w(IPR, k, j, i + 1) - w(IPR, k, j, i - 1);
        const Real y = w(IPR, k, j + 1, i) - w(IPR, k, j - 1, i);
        const Real z = w(IPR, k + 1, j, i) - w(IPR, k - 1, j, i);
        most = std::max(most, 0.5 * std::sqrt(x * x + y * y + z * z) / w(IPR, k, j, i));
    });
    return (most > threshold) - (most < 0.25 * threshold);
}

} // namespace

void Mesh::InitUserMeshData(ParameterInput* input) {
    if (adaptive) {
        threshold = input->GetReal("problem", "threshold");
        EnrollUserRefinementCondition(judge);
    }
}

void MeshBlock::ProblemGenerator(ParameterInput*) {
    const Real width = 0.02;
    each_cell(this, [&](int k, int j, int i, Real x, Real y, Real z) {
        phydro->u(IDN, k, j, i) = 1;
        phydro->u(IM1, k, j, i) = phydro->u(IM2, k, j, i) = phydro->u(IM3, k, j, i) = 0;
        phydro->u(IEN, k, j, i) =
            1e-5 / (peos->GetGamma() - 1) + std::exp(-(x * x + y * y + z * z) / (width * width)) /
                                                std::pow(std::sqrt(PI) * width, 3);
    });
}

void Mesh::UserWorkAfterLoop(ParameterInput*) {
    std::ofstream file("cells.bin", std::ios::binary);
    for (int index = 0; index < nblocal; ++index) {
        MeshBlock* block = my_blocks(index);
        each_cell(block, [&](int k, int j, int i, Real x, Real y, Real z) {
            const double row[] = {x, y, z, block->pcoord->dx1f(i), block->phydro->u(IDN, k, j, i)};
            file.write(reinterpret_cast<const char*>(row), sizeof row);
        });
    }
}
