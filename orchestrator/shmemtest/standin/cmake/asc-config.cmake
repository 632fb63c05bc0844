# What find_package(ASC) loads: the ASC language, and the vendor's helpers for kernel libraries.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
if(NOT DEFINED ASCEND_CANN_PACKAGE_PATH)
    set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}")
endif()

function(ascendc_library name kind)
    add_library(${name} ${kind} ${ARGN})
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
    set_property(TARGET ${name} PROPERTY POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${name} INTERFACE "$ENV{ASCEND_HOME_PATH}/include")
    target_link_libraries(${name} INTERFACE "$ENV{ASCEND_HOME_PATH}/lib64/libascendcl.so")
    install(TARGETS ${name} DESTINATION lib)
endfunction()

macro(ascendc_compile_definitions)
    target_compile_definitions(${ARGV})
endmacro()

macro(ascendc_include_directories)
    target_include_directories(${ARGV})
endmacro()

# The options are for the cores, but those after the marker, which are for the host.
function(ascendc_compile_options name scope)
    list(JOIN ARGN " " options)
    set(marker -forward-options-to-host-compiler)
    if(NOT options MATCHES ${marker})
        string(APPEND options " ${marker}")
    endif()
    string(REPLACE ${marker} "-Xaicore-end -Xhost-start" options "${options}")
    target_compile_options(${name} ${scope} "SHELL:-Xaicore-start ${options} -Xhost-end")
endfunction()
