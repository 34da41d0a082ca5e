# For find_package(blkflow), in CMake 3.19 or later.
#
#   blkflow::instrument     gives probes to a target that links it
#   blkflow::runtime        librtblk.a, for a static program
#   blkflow::blkflow        the command
#   blkflow_record_tests()  at the top of a project: CTest runs each test under `blkflow run`, by its
#                           name, and the target blkflow-test builds all and records the tests anew
#   BLKFLOW_DB              their database; blkflow.blkdb at the top of the build
#   BLKFLOW_FRAMEWORK       gtest, unity, catch2 and so on: the targets get that header
#   BLKFLOW_LEVEL           the plugin's level, such as paths or program
if(TARGET blkflow::blkflow)
  return()
endif()
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "blkflow's package needs CMake 3.19; with this one, set CC to 'blkflow cc'")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.19)

# This folder may have been reached through a link, as in Debian's package.
get_filename_component(blkflow_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(blkflow_prefix "${blkflow_prefix}/../../.." ABSOLUTE)
set(BLKFLOW_DB "${CMAKE_BINARY_DIR}/blkflow.blkdb" CACHE FILEPATH "Where blkflow records the tests")
set(BLKFLOW_FRAMEWORK "" CACHE STRING "The test framework whose cases blkflow tells apart")
if(BLKFLOW_FRAMEWORK AND NOT EXISTS "${blkflow_prefix}/include/blkflow_${BLKFLOW_FRAMEWORK}.h")
  message(FATAL_ERROR "BLKFLOW_FRAMEWORK: there is no blkflow_${BLKFLOW_FRAMEWORK}.h")
endif()
set(blkflow_FLAGS "$<$<COMPILE_LANGUAGE:C,CXX>:-fplugin=${blkflow_prefix}/lib/blkflow.so>")
set(BLKFLOW_LEVEL "" CACHE STRING "What blkflow measures: blocks, flow, paths or program")
if(BLKFLOW_LEVEL)
  list(APPEND blkflow_FLAGS "$<$<COMPILE_LANGUAGE:C,CXX>:-fplugin-arg-blkflow-level=${BLKFLOW_LEVEL}>")
endif()

add_executable(blkflow::blkflow IMPORTED GLOBAL)
set_target_properties(blkflow::blkflow PROPERTIES IMPORTED_LOCATION "${blkflow_prefix}/bin/blkflow")
add_library(blkflow::instrument INTERFACE IMPORTED GLOBAL)
set_target_properties(blkflow::instrument PROPERTIES
  INTERFACE_COMPILE_OPTIONS "${blkflow_FLAGS}"
  INTERFACE_INCLUDE_DIRECTORIES "${blkflow_prefix}/include")
add_library(blkflow::runtime STATIC IMPORTED GLOBAL)
set_target_properties(blkflow::runtime PROPERTIES IMPORTED_LOCATION "${blkflow_prefix}/lib/librtblk.a")

function(blkflow_depend_on directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(is_excluded ${target} EXCLUDE_FROM_ALL)
    if(NOT is_excluded AND NOT type MATCHES "UTILITY|INTERFACE")
      add_dependencies(blkflow-test ${target})
    endif()
  endforeach()
  get_property(directories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(below IN LISTS directories)
    get_property(is_excluded DIRECTORY "${below}" PROPERTY EXCLUDE_FROM_ALL)
    if(NOT is_excluded)
      blkflow_depend_on("${below}")
    endif()
  endforeach()
endfunction()

# GoogleTest's header includes the framework, so only a program that links that gets it.
function(blkflow_add_header directory)
  get_target_property(folder blkflow::instrument INTERFACE_INCLUDE_DIRECTORIES)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    string(TOLOWER "${libraries}" libraries)
    set(languages "C,CXX")
    if(BLKFLOW_FRAMEWORK STREQUAL "gtest")
      set(languages CXX)
      if(NOT type STREQUAL "EXECUTABLE" OR NOT libraries MATCHES "gtest|gmock")
        continue()
      endif()
    endif()
    if(NOT type MATCHES "UTILITY|INTERFACE")
      target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:${languages}>:-include${folder}/blkflow_${BLKFLOW_FRAMEWORK}.h>")
    endif()
  endforeach()
endfunction()

# CTest reads the script ahead of the tests, so it also meets those that are found after the build.
# It can be started in any directory.
function(blkflow_wrap_tests directory)
  get_target_property(command blkflow::blkflow IMPORTED_LOCATION)
  get_filename_component(database "${BLKFLOW_DB}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  get_property(binary DIRECTORY "${directory}" PROPERTY BINARY_DIR)
  set(script "${binary}/blkflow-tests.cmake")
  file(WRITE "${script}" "set(blkflow_directory [==[${binary}]==])\n"
    "if(NOT blkflow_command)\n"
    "  set(blkflow_command [==[${command}]==])\n"
    "  set(blkflow_database [==[${database}]==])\n"
    "  include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wrap-tests.cmake]==])\n"
    "endif()\n")
  if(BLKFLOW_FRAMEWORK)
    blkflow_add_header("${directory}")
  endif()
  get_property(others DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
  set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${script}" ${others})
  get_property(directories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(below IN LISTS directories)
    blkflow_wrap_tests("${below}")
  endforeach()
endfunction()

function(blkflow_record_tests)
  if(TARGET blkflow-test)
    return()
  endif()
  get_filename_component(database "${BLKFLOW_DB}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  cmake_language(DEFER CALL blkflow_wrap_tests "${CMAKE_CURRENT_SOURCE_DIR}")
  add_custom_target(blkflow-test
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${database}"
    COMMAND "${CMAKE_COMMAND}" -E env "BLKFLOW_DB=${database}"
      "${CMAKE_CTEST_COMMAND}" --output-on-failure -C $<CONFIG>
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" USES_TERMINAL VERBATIM)
  cmake_language(DEFER CALL blkflow_depend_on "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

cmake_policy(POP)
