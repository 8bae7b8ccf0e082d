# Try: cmake -S examples/cmake -B build/sprite && cmake --build build/sprite
cmake_minimum_required(VERSION 3.21)
project(sprite CXX)

find_program(BINDLENS bindlens REQUIRED)
set(shaders "${CMAKE_CURRENT_SOURCE_DIR}/../sprite.frag")
set(header "${CMAKE_CURRENT_BINARY_DIR}/gpu.hpp")

# The dependency file names what the shaders include. The header is written only if it changes.
add_custom_command(
    OUTPUT "${header}"
    COMMAND "${BINDLENS}" generate --namespace gpu -o "${header}" --depfile "${header}.d" ${shaders}
    DEPENDS ${shaders}
    DEPFILE "${header}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

add_executable(sprite main.cpp "${header}")
target_compile_features(sprite PRIVATE cxx_std_17)
target_include_directories(sprite PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
