# Where there is CUDA, nvcc compiles the same files, and their portable bodies run on GPUs too.
foreach name : ['pi', 'conjugate_gradients', 'reduction_tree']
  source = name + '.cpp'
  if have_cuda
    source = configure_file(input: source, output: name + '.cu', copy: true)
  endif
  executable(name, source, dependencies: telar)
endforeach
executable('one_prism', 'one_prism.cpp', dependencies: telar)
