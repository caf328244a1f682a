sources_in(sources .)
add_library(understudy_blocks STATIC ${sources})
target_link_libraries(understudy_blocks PUBLIC understudy_core PRIVATE Qt6::Core)
