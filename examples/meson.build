# Where there is CUDA, nvcc compiles the same files, and their portable bodies run on GPUs too.
foreach name : ['pi', 'conjugate_gradients', 'reduction_tree']
  source = name + '.cpp'
  executable(name, have_cuda ? cuda.process(source) : source, dependencies: telar, link_language: 'cpp')
endforeach
foreach name : ['one_prism', 'inversion', 'scatter', 'pattern', 'cluster', 'markov', 'gauges', 'flood']
  executable(name, name + '.cpp', dependencies: telar)
endforeach
# Both compilers get these: one for the SIMD bodies and the program, and nvcc for the GPU bodies.
foreach name : ['sine_gordon', 'shallow_water']
  source = name + '.cpp'
  bodies = have_cuda ? static_library(name, cuda.process(source)) : []
  executable(name, source, link_whole: bodies, dependencies: telar)
endforeach
