sources += files('sphere.cpp', 'summary.cpp')
