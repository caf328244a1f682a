sources_in(sources .)
add_library(understudy_blocks STATIC ${sources})
target_link_libraries(understudy_blocks PUBLIC understudy_core PRIVATE Qt6::Core)

# The generic transistor models are part of the program, as one string literal.
set(generic_file ${PROJECT_SOURCE_DIR}/resources/circuit/generic.spice)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generic_file})
file(READ ${generic_file} generic_cards)
file(CONFIGURE OUTPUT generic_spice.inc CONTENT "R\"cards(@generic_cards@)cards\"\n" @ONLY)
target_include_directories(understudy_blocks PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
