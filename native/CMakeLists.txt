# Builds what every operator shares: the session library and, for the cpu back end, the model.
cmake_minimum_required(VERSION 3.22)
project(shmemtest_native LANGUAGES CXX)

set(SHMEMTEST_BACKEND cpu CACHE STRING "cpu or ascend")
set(SHMEMTEST_INCLUDE_DIRS "" CACHE STRING "ascend: header folders of CANN and SHMEM")
set(SHMEMTEST_LINK_FLAGS "" CACHE STRING "ascend: library folders and libraries")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(shmemtest_session SHARED host/session.cpp)

if(SHMEMTEST_BACKEND STREQUAL "ascend")
    target_compile_options(shmemtest_session PRIVATE -xc++ -O2 "SHELL:-include stdint.h" "SHELL:-include stddef.h")
    target_include_directories(shmemtest_session SYSTEM PRIVATE ${SHMEMTEST_INCLUDE_DIRS})
    target_link_libraries(shmemtest_session PRIVATE ${SHMEMTEST_LINK_FLAGS})
    return()
endif()

file(GLOB_RECURSE sources checker/*.cpp model/*.cpp)
add_library(shmemtest_model SHARED ${sources})
target_include_directories(shmemtest_model PUBLIC model/include PRIVATE . model)
# Call sites are found by following frame pointers through the model into the kernel.
target_compile_options(shmemtest_model PRIVATE
    -O2 -fno-omit-frame-pointer -fno-strict-aliasing -fwrapv -ftls-model=initial-exec -Wall -Wextra)
target_precompile_headers(shmemtest_model PRIVATE
    <algorithm> <array> <atomic> <chrono> <deque> <functional> <map> <memory> <mutex> <optional>
    <string> <thread> <vector>)
set_source_files_properties(model/ascendc/numbers.cpp model/simulation/memory/bulk_copy.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffp-contract=off;${SHMEMTEST_CPU_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(model/cube/product.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-ffp-contract=fast;${SHMEMTEST_CPU_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
# The model must keep its own copies of templates: a program's have hooks that call the model.
target_link_options(shmemtest_model PRIVATE -Wl,-Bsymbolic-functions)
target_link_libraries(shmemtest_model PRIVATE pthread ${CMAKE_DL_LIBS} -Wl,--no-undefined)
target_link_libraries(shmemtest_session PRIVATE shmemtest_model)
