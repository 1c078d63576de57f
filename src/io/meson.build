sources += files('fields.cpp', 'header.cpp', 'module.cpp', 'output.cpp', 'picture.cpp',
                   'raster.cpp', 'table.cpp', 'text.cpp', 'trace.cpp', 'ubc.cpp', 'unit.cpp')
sources += files('grasp.cpp', 'mesh.cpp', 'projection.cpp', 'ubc_survey.cpp', 'vtk.cpp')
subdir('mesh')
io_modules = {
  'gdal': files('gdal/drivers.cpp', 'gdal/project.cpp', 'gdal/read.cpp', 'gdal/text_grid.cpp',
                'gdal/write.cpp'),
  'cairo': files('cairo/canvas.cpp', 'cairo/layout.cpp', 'cairo/map.cpp', 'cairo/scale.cpp',
                 'cairo/axes.cpp', 'cairo/polar.cpp', 'cairo/surface.cpp', 'cairo/view.cpp',
                 'cairo/curves.cpp', 'cairo/projection.cpp', 'cairo/snapshot.cpp'),
  'hdf5': files('hdf5/library.cpp', 'hdf5/read.cpp', 'hdf5/write.cpp'),
}
sources += files('array.cpp', 'array/matrix_market.cpp', 'array/npy.cpp', 'dates.cpp', 'gaps.cpp',
                 'raster_text.cpp')
sources += files('bytes.cpp', 'descriptor.cpp', 'records.cpp', 'spill_file.cpp')
sources += files('bodies.cpp', 'bodies/binary_file.cpp', 'bodies/checks.cpp', 'bodies/csv.cpp',
                 'bodies/gadget.cpp', 'bodies/gadget_binary.cpp', 'bodies/ids.cpp',
                 'bodies/nbabel.cpp', 'bodies/tipsy.cpp', 'meter.cpp')
sources += files('hierarchy/boxes.cpp', 'hierarchy/checkpoint.cpp', 'hierarchy/plotfile.cpp', 'hierarchy/vtk.cpp')
