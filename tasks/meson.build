sources += files('gravity/clusters.cpp', 'gravity/direct.cpp', 'gravity/fields.cpp',
                 'gravity/forward.cpp', 'gravity/layers.cpp', 'gravity/octants.cpp', 'gravity/sample.cpp',
                 'gravity/stations.cpp', 'gravity/tree.cpp', 'gravity/vertices.cpp')
sources += files('gravity/dem.cpp', 'gravity/pyramid.cpp', 'gravity/terrain.cpp', 'gravity/magnetic.cpp',
                 'gravity/cooling.cpp', 'gravity/descent.cpp', 'gravity/invert.cpp', 'gravity/roughness.cpp',
                 'gravity/sensitivity.cpp')
sources += files('blocks/gmres.cpp', 'blocks/grain.cpp', 'blocks/indices.cpp', 'blocks/least_squares.cpp',
                 'blocks/waves/basis.cpp', 'blocks/waves/lattice.cpp',
                 'blocks/waves/multipole.cpp', 'blocks/waves/stencils.cpp',
                 'blocks/waves/translation.cpp')
sources += files('acoustics/checks.cpp', 'acoustics/cost.cpp', 'acoustics/direct.cpp', 'acoustics/far_field.cpp',
                 'acoustics/field.cpp', 'acoustics/field_request.cpp',
                 'acoustics/layers.cpp', 'acoustics/plan.cpp', 'acoustics/radiation.cpp',
                 'acoustics/solve.cpp', 'acoustics/surface.cpp', 'acoustics/system.cpp')
sources += files('blocks/laplace.cpp', 'nbody/attraction.cpp', 'nbody/census.cpp', 'nbody/choice.cpp',
                 'nbody/adaptive.cpp', 'nbody/forces.cpp', 'nbody/leapfrog.cpp', 'nbody/models.cpp',
                 'nbody/run.cpp', 'nbody/summary.cpp')
sources += files('antenna/check.cpp', 'antenna/cost.cpp', 'antenna/coverage.cpp',
                 'antenna/end.cpp', 'antenna/faces.cpp',
                 'antenna/fields.cpp', 'antenna/figures.cpp', 'antenna/harmonics.cpp',
                 'antenna/image.cpp', 'antenna/link.cpp', 'antenna/modal.cpp', 'antenna/multipole.cpp',
                 'antenna/operator.cpp', 'antenna/outlook.cpp',
                 'antenna/pattern.cpp', 'antenna/plan.cpp', 'antenna/polarisation.cpp',
                 'antenna/probe.cpp',
                 'antenna/radiator.cpp', 'antenna/reconstruct.cpp', 'antenna/rings.cpp', 'antenna/scan.cpp',
                 'antenna/surface.cpp', 'antenna/tree.cpp')
sources += files('blocks/dense/algebra.cpp', 'blocks/dense/factors.cpp', 'blocks/dense/layout.cpp')
sources += files('matrix/arrays.cpp', 'matrix/evaluate.cpp', 'matrix/execute.cpp', 'matrix/few_products.cpp',
                 'matrix/plan.cpp', 'matrix/polynomials.cpp', 'matrix/series.cpp')
sources += files('terrain/axis.cpp', 'terrain/basis.cpp', 'terrain/fit.cpp', 'terrain/grid.cpp', 'terrain/model.cpp',
                 'terrain/points.cpp', 'terrain/samples.cpp', 'terrain/solvers.cpp', 'terrain/strips.cpp')
sources += files('climate/map.cpp', 'climate/network.cpp', 'climate/panel.cpp', 'climate/plan.cpp', 'climate/search.cpp')
sources += files('river/balance.cpp', 'river/catchments.cpp', 'river/channel.cpp', 'river/flow.cpp',
                 'river/hillslopes.cpp', 'river/inflows.cpp', 'river/layout.cpp', 'river/mosaic.cpp',
                 'river/rain.cpp', 'river/routing.cpp',
                 'river/sections.cpp', 'river/streams.cpp', 'river/subbasins.cpp', 'river/surface.cpp')
sources += files('amr/cycle.cpp', 'amr/levels.cpp', 'amr/links.cpp', 'amr/method.cpp',
                 'amr/nesting.cpp', 'amr/packs.cpp', 'amr/regrid.cpp', 'amr/sample.cpp', 'amr/simulation.cpp',
                 'amr/start.cpp', 'amr/tableau.cpp', 'amr/problems/advection.cpp', 'amr/problems/burgers.cpp',
                 'amr/problems/euler.cpp', 'amr/problems/wave.cpp')
