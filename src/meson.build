subdir('runtime')
sources += files('geometry/morton.cpp', 'geometry/octree.cpp', 'tuning/knobs.cpp', 'tuning/rates.cpp')
subdir('geometry')
subdir('io')
