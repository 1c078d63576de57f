sources += files('gravity/octants.cpp', 'gravity/prism_pair.cpp', 'gravity/prism_sum.cpp')
cuda_sources += files('gravity/kernels.cu')
