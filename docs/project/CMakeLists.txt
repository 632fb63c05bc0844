cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "The chip's architecture")
find_package(ASC REQUIRED)
project(ring LANGUAGES ASC CXX)

set(CMAKE_CXX_STANDARD 17)
set(CANN $ENV{ASCEND_HOME_PATH})
set(SHMEM $ENV{SHMEM_HOME_PATH}/shmem)
include_directories(${CANN}/include ${SHMEM}/include ${SHMEM}/src ${SHMEM}/src/device)
link_directories(${CANN}/lib64 ${SHMEM}/lib)

add_library(ring_kernel SHARED ring_kernel.asc)
target_link_libraries(ring_kernel PRIVATE shmem)

add_executable(ring main.cpp)
target_link_libraries(ring PRIVATE ring_kernel shmem ascendcl)
