sources += files('gravity/prism_pair.cpp', 'gravity/prism_sum.cpp', 'gravity/vertex_sum.cpp')
cuda_sources += files('gravity/kernels.cu', 'gravity/mesh_kernels.cu', 'gravity/tree/kernels.cu',
                      'gravity/terrain/kernels.cu')
sources += files('blocks/fft.cpp', 'blocks/dense/factors.cpp', 'blocks/dense/product.cpp', 'blocks/dense/thin.cpp')
cuda_sources += files('blocks/dense/factors.cu', 'blocks/dense/kernels.cu', 'blocks/dense/product.cu')
cuda_sources += files('blocks/fft.cu', 'blocks/gemm.cu', 'blocks/kernels.cu',
                      'acoustics/kernels.cu', 'acoustics/field_kernels.cu')
sources += files('blocks/steering.cpp', 'blocks/laplace/descend.cpp', 'nbody/direct.cpp', 'nbody/radau.cpp')
cuda_sources += files('blocks/steering.cu', 'blocks/laplace/descend.cu', 'blocks/laplace/kernels.cu',
                      'nbody/direct.cu', 'nbody/kernels.cu')
cuda_sources += files('antenna/kernels.cu', 'antenna/wave_kernels.cu')
cuda_sources += files('matrix/kernels.cu')
sources += files('climate/far.cpp', 'climate/neighbours.cpp')
cuda_sources += files('climate/kernels.cu', 'terrain/kernels.cu')
sources += files('river/dynamic.cpp', 'river/waterway.cpp')
cuda_sources += files('river/kernels.cu', 'river/kinematic.cu')
cuda_sources += files('amr/parcels.cu', 'amr/equations/advection.cu', 'amr/equations/burgers.cu',
                      'amr/equations/euler.cu', 'amr/equations/wave.cu')
