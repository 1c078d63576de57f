sources += files(
  'baseline.cpp', 'crew.cpp', 'energy.cpp', 'machine.cpp', 'pieces.cpp', 'reduce.cpp',
  'runtime.cpp', 'split.cpp',
  'core/chain.cpp', 'core/cores.cpp', 'core/engine.cpp', 'core/exchange.cpp', 'core/session.cpp',
  'core/storage.cpp', 'core/submit.cpp', 'core/worker.cpp', 'core/world.cpp',
  have_cuda ? 'core/cards_cuda.cpp' : 'core/cards_none.cpp')
cuda_sources += files('reduce.cu')
