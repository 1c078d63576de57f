subdir('io')
libtelar = shared_library('telar', io_sources, include_directories: includes,
                          dependencies: [fmt, json, dependency('dl')], install: true)
telar = declare_dependency(link_with: libtelar, include_directories: includes)
