# CMake loads this the first time that a build folder enables the ASC language.
set(CMAKE_ASC_COMPILER "$ENV{ASCEND_HOME_PATH}/bin/bisheng" CACHE FILEPATH "The ASC compiler")
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
find_program(CMAKE_AR ar)
find_program(CMAKE_RANLIB ranlib)
file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" "
set(CMAKE_ASC_COMPILER [==[${CMAKE_ASC_COMPILER}]==])
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
")
