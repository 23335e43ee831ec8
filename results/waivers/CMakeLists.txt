add_library(waivers STATIC waivers.c)
target_link_libraries(waivers PUBLIC base runfile verdict)
