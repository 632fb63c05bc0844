# CMake requires this file. The compiler is shmemtest's own, so there is nothing to probe.
set(CMAKE_ASC_COMPILER_WORKS TRUE CACHE INTERNAL "")
