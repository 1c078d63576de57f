subdir('runtime')
sources += files('geometry/morton.cpp', 'tuning/knobs.cpp', 'tuning/rates.cpp')
subdir('geometry')
subdir('io')
