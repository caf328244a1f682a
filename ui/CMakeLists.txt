sources_in(sources .)
add_library(understudy_ui INTERFACE)
target_link_libraries(understudy_ui INTERFACE understudy_blocks Qt6::Widgets Qt6::Charts)
