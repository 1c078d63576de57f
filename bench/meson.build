# This folder stays off the include path, where the script `compare` would hide <compare>.
bench_models = static_library('models', 'acoustics/models.cpp', 'acoustics/series.cpp', 'antenna/models.cpp',
                              'gravity/models.cpp', 'nbody/models.cpp', 'matrix/models.cpp',
                              'terrain/models.cpp', 'climate/models.cpp', 'river/models.cpp', 'amr/models.cpp',
                              dependencies: telar,
                              implicit_include_directories: false)
bench_sources = [files('case.cpp', 'engine.cpp', 'acoustics/cases.cpp', 'gravity/cases.cpp',
                       'gravity/surveys.cpp', 'antenna/cases.cpp', 'nbody/cases.cpp',
                       'matrix/cases.cpp', 'terrain/cases.cpp', 'climate/cases.cpp', 'river/cases.cpp',
                       'amr/cases.cpp')]
if have_cuda
  bench_sources += cuda.process('kernels.cu')
endif
