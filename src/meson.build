subdir('io')
libtelar = shared_library('telar', io_sources, include_directories: includes,
                          dependencies: [fmt, json, dependency('dl')], install: true)
telar = declare_dependency(link_with: libtelar, include_directories: includes)

# Loaded on first use from libtelar's folder, so that other commands start without these libraries.
foreach name, sources : io_modules
  wrapped = dependency(name, required: get_option(name), include_type: 'system')
  if wrapped.found()
    shared_module('telar-' + name, sources, dependencies: [telar, fmt, wrapped], install: true)
  endif
endforeach
