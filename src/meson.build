subdir('runtime')
sources += files('geometry/morton.cpp', 'geometry/octree.cpp', 'geometry/openness.cpp',
                 'tuning/knobs.cpp', 'tuning/rates.cpp')
subdir('geometry')
subdir('io')
