cmake_minimum_required(VERSION 4.4)
project(Product C)

find_package(Scop 0.1 REQUIRED)
add_executable(product ../product.c)
target_link_libraries(product PRIVATE Scop::Optimize)
add_executable(threads ../product.c)
target_link_libraries(threads PRIVATE Scop::Parallel)
