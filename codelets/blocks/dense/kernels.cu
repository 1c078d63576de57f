#include <telar/codelets/blocks/dense/tiles.hpp>

namespace telar::dense {
namespace {

template <class T>
using Bodies = GpuBodies<Looped<MultiplyTiles<T, Out<T>>>, Looped<MultiplyTiles<T, InOut<T>>>,
                         Looped<CombineTiles<T, Out<T>>>, Looped<CombineTiles<T, Out<T>, Out<T>>>,
                         Looped<CombineTiles<T, Out<T>, Out<T>, Out<T>>>, MeasureTile<T>>;

const Bodies<double> real_bodies;
const Bodies<Complex> complex_bodies;

} // namespace
} // namespace telar::dense
