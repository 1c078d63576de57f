test_sources = files(
  'support/support.cpp', 'harness_test.cpp', 'install_test.cpp',
  'apps/bench_test.cpp', 'apps/gravity_forward_test.cpp', 'apps/gravity_inputs_test.cpp',
  'apps/gravity_grids_test.cpp', 'apps/options_test.cpp',
  'codelets/gravity/forms_test.cpp',
  'geometry/morton_test.cpp',
  'io/output_test.cpp', 'io/picture_test.cpp', 'io/raster_test.cpp', 'io/table_test.cpp',
  'io/ubc_test.cpp',
  'runtime/energy_test.cpp', 'runtime/graphs_test.cpp', 'runtime/misuse_test.cpp',
  'runtime/ranks_test.cpp', 'runtime/scheduling_test.cpp', 'runtime/split_test.cpp',
  'runtime/startup_test.cpp',
  'tasks/gravity/boundary_test.cpp', 'tasks/gravity/forward_test.cpp',
  'tasks/gravity/invert_test.cpp', 'tasks/gravity/magnetic_test.cpp', 'tasks/gravity/methods_test.cpp',
  'tasks/gravity/reference_test.cpp', 'tasks/gravity/terrain_test.cpp', 'apps/gravity_surveys_test.cpp',
  'tuning/knobs_test.cpp',
  # The parts of the picture module that need no Cairo.
  '../src/io/cairo/layout.cpp', '../src/io/cairo/scale.cpp', '../src/io/cairo/view.cpp')
test_sources += files(
  'apps/acoustics_refine_test.cpp', 'geometry/locate_test.cpp', 'geometry/refine_test.cpp',
  'geometry/repair_test.cpp', 'geometry/sphere_test.cpp', 'io/mesh_test.cpp', 'io/vtk_test.cpp')
test_sources += files('apps/acoustics_inputs_test.cpp', 'apps/acoustics_solve_test.cpp',
                      'apps/mesh2hrtf_test.cpp', 'apps/solution_file_test.cpp', 'io/records_test.cpp')
test_sources += files(
  'codelets/acoustics/integrals_test.cpp', 'geometry/octree_test.cpp', 'tasks/blocks/gmres_test.cpp',
  'tasks/acoustics/methods_test.cpp', 'tasks/acoustics/reference_test.cpp',
  'tasks/acoustics/hard_test.cpp', 'tasks/acoustics/sphere_test.cpp')
test_sources += files('io/bodies_test.cpp', 'io/bodies_binary_test.cpp', 'io/meter_test.cpp',
                      'io/snapshot_test.cpp', '../src/io/cairo/projection.cpp')
test_sources += files('apps/nbody_test.cpp', 'tasks/nbody/forces_test.cpp', 'tasks/nbody/reference_test.cpp',
                      'tasks/nbody/run_test.cpp')
test_sources += files('tasks/antenna/geometry_test.cpp', 'tasks/antenna/operator_test.cpp',
                      'tasks/antenna/pattern_test.cpp', 'tasks/antenna/reconstruct_test.cpp',
                      'tasks/antenna/reference_test.cpp', 'apps/antenna_inputs_test.cpp', 'apps/antenna_test.cpp',
                      'tasks/blocks/least_squares_test.cpp')
test_sources += files('tasks/blocks/dense_test.cpp', 'tasks/matrix/functions_test.cpp', 'tasks/matrix/polynomials_test.cpp',
                      'tasks/terrain/fit_test.cpp', 'tasks/terrain/reference_test.cpp', 'tasks/climate/map_test.cpp',
                      'tasks/climate/search_test.cpp', 'io/array_test.cpp', 'io/dates_test.cpp', 'apps/matrix_test.cpp',
                      'apps/terrain_test.cpp', 'apps/climate_test.cpp')
test_sources += files('tasks/river/drainage_test.cpp', 'tasks/river/routing_test.cpp', 'tasks/river/channel_test.cpp',
                      'tasks/river/reference_test.cpp', 'apps/river_test.cpp')
test_sources += files('tasks/amr/equation_test.cpp', 'tasks/amr/mesh_test.cpp', 'tasks/amr/order_test.cpp',
                      'tasks/amr/reference_test.cpp', 'apps/amr_test.cpp', 'io/hierarchy_test.cpp')
if have_cuda
  test_sources += [cuda.process('runtime/codelets.cu', 'tasks/amr/equations.cu')]
  shared_module('virtual-gpus', 'support/virtual_gpus.cpp',
                dependencies: [cudart.partial_dependency(compile_args: true, includes: true), dependency('dl')])
endif
executable('telar-tests', test_sources, link_with: [app_inputs, bench_models],
           override_options: ['optimization=1'],
           dependencies: [telar, fmt, json, dependency('doctest')])
