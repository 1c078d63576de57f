io_sources = files()
