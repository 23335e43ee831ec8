add_subdirectory(runfile)
