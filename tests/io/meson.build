io_tests = files()
