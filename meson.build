project('telar', 'cpp', version: '0.1.0', license: 'BSD-3-Clause', meson_version: '>=1.0',
        default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'libdir=lib'])

cpp = meson.get_compiler('cpp')
includes = include_directories('include')
cpu_flags = ['-march=' + get_option('isa'), '-ffp-contract=fast', '-fno-math-errno']
add_project_arguments(cpu_flags, language: 'cpp')

fmt = dependency('fmt')
# g++ 12 sees an overflow in fmt::join that is not there.
add_project_arguments(cpp.get_supported_arguments('-Wno-stringop-overflow'), language: 'cpp')
json = dependency('nlohmann_json')
xsimd = dependency('xsimd', include_type: 'system')
starpu = dependency('starpumpi-1.4', include_type: 'system')

starpu_has_cuda = cpp.has_header_symbol('starpu_config.h', 'STARPU_USE_CUDA', dependencies: starpu)
cuda_option = get_option('cuda').require(starpu_has_cuda, error_message: 'StarPU was built without CUDA')
nvcc = find_program('nvcc', required: cuda_option)
have_cuda = nvcc.found()
cudart = []
if have_cuda
  # StarPU and the kernels must share one CUDA runtime, so it is the shared library.
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart = declare_dependency(dependencies: cpp.find_library('cudart', dirs: toolkit / 'lib64'),
                              include_directories: include_directories(toolkit / 'include', is_system: true))
  cuda_flags = ['-std=c++20', '-O3', '--expt-relaxed-constexpr', '--extended-lambda',
                '-I' + meson.project_source_root() / 'include',
                '-Xcompiler=' + ','.join(cpu_flags + ['-fPIC', '-Wall', '-Wextra'])]
  foreach arch : get_option('gpu_arch')
    cuda_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  cuda_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_arch')[-1])
  if get_option('werror')
    cuda_flags += '-Werror=all-warnings'
  endif
  # Meson 1.0's own CUDA support misses changes to headers, and so leaves stale kernels.
  cuda_flags += ['-MD', '-MF', '@DEPFILE@', '-x', 'cu', '-c', '@INPUT@', '-o', '@OUTPUT@']
  cuda = generator(nvcc, output: '@PLAINNAME@.o', depfile: '@PLAINNAME@.d', arguments: cuda_flags)
endif

# Each layer adds its files to the library.
sources = []
cuda_sources = []
subdir('src')
subdir('codelets')
subdir('tasks')

# A list of headers is not kept in its source's folder, so sources of one name would overwrite each other's.
kernels = []
foreach source : have_cuda ? cuda_sources : []
  own = generator(nvcc, output: '@PLAINNAME@.o', depfile: kernels.length().to_string() + '-@PLAINNAME@.d',
                  arguments: cuda_flags)
  kernels += own.process(source, preserve_path_from: meson.project_source_root())
endforeach

libtelar = shared_library(
  'telar', sources, kernels,
  include_directories: includes,
  cpp_args: ['-DTELAR_VERSION="@0@"'.format(meson.project_version()),
             '-DTELAR_CUDA=@0@'.format(have_cuda.to_int()), '-DOMPI_SKIP_MPICXX'],
  dependencies: [fmt, json, xsimd, starpu, cudart, dependency('dl'), dependency('hwloc'),
                 dependency('fftw3'), dependency('fftw3f'),
                 dependency('openblas').partial_dependency(compile_args: true),
                 dependency('mpi-c', include_type: 'system')],
  build_rpath: starpu.get_variable('libdir'), install_rpath: starpu.get_variable('libdir'),
  install: true)
telar = declare_dependency(link_with: libtelar, include_directories: includes, dependencies: [xsimd, cudart])

# Loaded on first use from libtelar's folder, so that other commands start without these libraries.
modules = []
foreach name, module_sources : io_modules
  # Meson's own search for 'hdf5' needs C among the languages, and may find a build for MPI.
  package = name == 'hdf5' ? 'hdf5-serial' : name
  wrapped = dependency(package, required: get_option(name), include_type: 'system')
  if wrapped.found()
    modules += shared_module('telar-' + name, module_sources, dependencies: [telar, fmt, wrapped],
                  install_rpath: '$ORIGIN', install: true)
  endif
endforeach

subdir('bench')
subdir('apps')
subdir('examples')
subdir('tests')

meson.add_install_script('scripts/install-headers.sh', get_option('includedir'))
import('pkgconfig').generate(
  name: 'telar', description: 'Task graphs on CPU cores, GPUs and MPI ranks',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-ltelar'], requires: 'xsimd',
  variables: {'cuda': have_cuda.to_string()})
