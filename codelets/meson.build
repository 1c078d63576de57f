sources += files('gravity/octants.cpp', 'gravity/prism_pair.cpp', 'gravity/prism_sum.cpp')
cuda_sources += files('gravity/kernels.cu')
sources += files('blocks/fft.cpp', 'blocks/gemm.cpp')
cuda_sources += files('blocks/fft.cu', 'blocks/gemm.cu', 'blocks/kernels.cu',
                      'acoustics/kernels.cu', 'acoustics/field_kernels.cu')
