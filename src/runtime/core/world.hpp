#pragma once

#include <mpi.h>

#include <string>
#include <vector>

namespace telar::detail {

/// The ranks of this job. MPI starts only under a launcher, and ends with the process.
class World {
public:
    static World& instance();

    bool distributed() const { return ranks > 1; }
    std::vector<std::string> gather(const std::string& text) const;
    /// The largest of the ranks' values.
    int largest(int value) const;

    /// This rank's position among, and the count of, the ranks on this host that have the same key.
    struct Share {
        int index = 0;
        int count = 1;
    };
    Share share(const std::string& key) const;

    int rank = 0;
    int ranks = 1;
    std::string host;
    MPI_Comm tiles = MPI_COMM_NULL; ///< StarPU's communicator.
    bool broken = false;            ///< This rank left the others; its exit must end them.

private:
    World();

    MPI_Comm control_ = MPI_COMM_NULL;
};

} // namespace telar::detail
