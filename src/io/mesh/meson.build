sources += files('gmsh.cpp', 'obj.cpp', 'off.cpp', 'ply.cpp', 'polygons.cpp', 'scanner.cpp', 'stl.cpp')
