add_executable(scop-opt scop-opt/scop-opt.cpp)
target_link_libraries(scop-opt PRIVATE ScopCore)

add_library(ScopMLIRPlugin MODULE mlir-plugin/Plugin.cpp)
target_link_libraries(ScopMLIRPlugin PRIVATE ScopCore)
set_target_properties(ScopMLIRPlugin PROPERTIES PREFIX "")

install(TARGETS scop-opt ScopMLIRPlugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
