sources += files('gravity/direct.cpp', 'gravity/fields.cpp', 'gravity/forward.cpp', 'gravity/sample.cpp')
