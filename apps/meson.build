# The readers, which the tests call too.
app_inputs = static_library('inputs', 'common/words.cpp', 'common/frequencies.cpp',
                            'acoustics/solution_file.cpp', 'acoustics/values.cpp',
                            'gravity/dems.cpp', 'gravity/models.cpp', 'gravity/plausible.cpp',
                            'gravity/stations.cpp', 'antenna/layout.cpp', 'antenna/quantities.cpp',
                            'antenna/scan_file.cpp', dependencies: [telar, fmt])
app_sources = files('bench.cpp', 'demo.cpp', 'info.cpp', 'main.cpp', 'common/command.cpp',
                    'common/job.cpp', 'common/report.cpp', 'gravity/forward.cpp', 'gravity/survey.cpp')
app_sources += files('gravity/invert.cpp', 'gravity/landscape.cpp', 'gravity/observations.cpp',
                     'gravity/recovery.cpp', 'gravity/survey_command.cpp', 'gravity/terrain.cpp')
app_sources += files('common/body.cpp', 'acoustics/refine.cpp')
app_sources += files(
  'acoustics/account.cpp', 'acoustics/checkpoint.cpp', 'acoustics/columns.cpp', 'acoustics/conditions.cpp',
  'acoustics/demo.cpp', 'acoustics/drawings.cpp', 'acoustics/field.cpp', 'acoustics/probe.cpp',
  'acoustics/receivers.cpp', 'acoustics/result_options.cpp', 'acoustics/results.cpp', 'acoustics/sheet.cpp',
  'acoustics/solve.cpp', 'acoustics/solver_options.cpp', 'acoustics/sources.cpp', 'acoustics/sweep.cpp',
  'acoustics/mesh2hrtf/grids.cpp', 'acoustics/mesh2hrtf/input.cpp', 'acoustics/mesh2hrtf/log.cpp',
  'acoustics/mesh2hrtf/model.cpp', 'acoustics/mesh2hrtf/output.cpp', 'acoustics/mesh2hrtf/reader.cpp',
  'acoustics/mesh2hrtf/run.cpp')
app_sources += files('antenna/fitting.cpp', 'antenna/image.cpp', 'antenna/outputs.cpp', 'antenna/reconstruct.cpp',
                     'antenna/shape.cpp', 'antenna/summary.cpp')
app_sources += files('common/interruptions.cpp', 'nbody/checkpoint.cpp', 'nbody/convert.cpp', 'nbody/forces.cpp',
                     'nbody/input.cpp', 'nbody/logbook.cpp', 'nbody/pace.cpp', 'nbody/run.cpp', 'nbody/voyage.cpp')
app_sources += files('common/maps.cpp', 'common/places.cpp', 'matrix/function.cpp', 'terrain/evaluate.cpp',
                     'terrain/fit.cpp', 'terrain/model_file.cpp', 'terrain/sources.cpp', 'climate/calendar.cpp',
                     'climate/destination.cpp', 'common/labels.cpp',
                     'climate/input.cpp', 'climate/map.cpp', 'climate/records.cpp', 'climate/search.cpp')
app_sources += files('river/basin.cpp', 'river/channel.cpp', 'river/checkpoint.cpp', 'river/drainage.cpp',
                     'river/features.cpp', 'river/ground.cpp', 'river/route.cpp', 'river/sections.cpp',
                     'river/series.cpp', 'river/slope.cpp', 'river/storm.cpp', 'river/units.cpp',
                     'river/course.cpp', 'river/upright.cpp')
app_sources += files('amr/method_options.cpp', 'amr/problem_options.cpp', 'amr/results.cpp', 'amr/run.cpp',
                     'amr/views.cpp')
if host_machine.cpu_family() == 'x86_64'
  app_sources += files('cpu_check.cpp')
endif
program = executable('telar', app_sources, bench_sources, link_with: [app_inputs, bench_models],
           cpp_args: '-DTOML_HEADER_ONLY=1',
           dependencies: [telar, fmt, json, dependency('CLI11')],
           install_rpath: '$ORIGIN/../' + get_option('libdir'), install: true)
alias_target('program', program, modules)
