sources += files('fields.cpp', 'header.cpp', 'module.cpp', 'output.cpp', 'picture.cpp',
                   'raster.cpp', 'table.cpp', 'text.cpp', 'trace.cpp', 'ubc.cpp', 'unit.cpp')
sources += files('mesh.cpp', 'vtk.cpp')
subdir('mesh')
io_modules = {
  'gdal': files('gdal/read.cpp', 'gdal/text_grid.cpp'),
  'cairo': files('cairo/canvas.cpp', 'cairo/layout.cpp', 'cairo/map.cpp', 'cairo/scale.cpp',
                 'cairo/axes.cpp', 'cairo/polar.cpp', 'cairo/surface.cpp', 'cairo/view.cpp'),
}
sources += files('bytes.cpp', 'descriptor.cpp', 'records.cpp', 'spill_file.cpp')
