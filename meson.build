project('telar', 'cpp', version: '0.1.0', license: 'BSD-3-Clause', meson_version: '>=1.0',
        default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2'])

cpp = meson.get_compiler('cpp')
includes = include_directories('include')
add_project_arguments('-march=' + get_option('isa'), language: 'cpp')
fmt = dependency('fmt')
json = dependency('nlohmann_json')

subdir('src')
subdir('tests')
