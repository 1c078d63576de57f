bench_models = static_library('models', 'gravity/models.cpp', dependencies: telar)
bench_sources = files('case.cpp', 'engine.cpp', 'gravity/cases.cpp')
if have_cuda
  bench_sources += files('kernels.cu')
endif
