sources += files('blocks.cpp', 'cluster.cpp', 'hierarchy.cpp', 'edges.cpp', 'locate.cpp', 'refine.cpp', 'repair.cpp', 'repair/degenerate.cpp',
                 'repair/intersect.cpp', 'repair/weld.cpp', 'sphere.cpp', 'summary.cpp',
                 'triangle_tree.cpp')
