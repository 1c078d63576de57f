io_tests = files('output_test.cpp', 'picture_test.cpp', 'raster_test.cpp', 'table_test.cpp',
                 'ubc_test.cpp')
# The parts of the picture module that need no Cairo.
io_tests += files('../../src/io/cairo/layout.cpp', '../../src/io/cairo/scale.cpp')
io_tests += files('../apps/gravity_inputs_test.cpp', '../../apps/gravity/models.cpp',
                  '../../apps/gravity/plausible.cpp', '../../apps/gravity/stations.cpp')
