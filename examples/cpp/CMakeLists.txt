# A project of its own, which uses an installed frazil. See docs/cpp.md.
cmake_minimum_required(VERSION 3.25)
project(frazil_examples LANGUAGES CXX)

find_package(frazil REQUIRED)

add_executable(founding_queries founding_queries.cpp)
target_link_libraries(founding_queries PRIVATE frazil::frazil)

add_executable(visits visits.cpp)
target_link_libraries(visits PRIVATE frazil::frazil)
