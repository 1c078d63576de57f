gravity_inputs = static_library('gravity-inputs', 'gravity/models.cpp', 'gravity/plausible.cpp',
                                'gravity/stations.cpp', dependencies: [telar, fmt])
app_sources = files('bench.cpp', 'demo.cpp', 'info.cpp', 'main.cpp', 'common/command.cpp',
                    'common/job.cpp', 'common/report.cpp', 'gravity/forward.cpp', 'gravity/survey.cpp')
app_sources += files('acoustics/body.cpp', 'acoustics/refine.cpp')
if host_machine.cpu_family() == 'x86_64'
  app_sources += files('cpu_check.cpp')
endif
program = executable('telar', app_sources, bench_sources, link_with: [gravity_inputs, bench_models],
           cpp_args: '-DTOML_HEADER_ONLY=1',
           dependencies: [telar, fmt, json, dependency('CLI11')],
           install_rpath: '$ORIGIN/../' + get_option('libdir'), install: true)
alias_target('program', program, modules)
