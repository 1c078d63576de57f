subdir('io')
executable('telar-tests', 'support/support.cpp', io_tests,
           include_directories: include_directories('..'),
           dependencies: [telar, fmt, json, dependency('doctest')])
