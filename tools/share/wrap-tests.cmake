# Read by CTest: from here on, add_test puts `blkflow run` in front of each command.
if(NOT "$ENV{BLKFLOW_DB}" STREQUAL "")
  set(blkflow_database "$ENV{BLKFLOW_DB}")
endif()

function(add_test name)
  set(words "\"\${name}\"")
  if(NOT ARGV1 STREQUAL "NOT_AVAILABLE")
    string(APPEND words " \"\${blkflow_command}\" run --here --db \"\${blkflow_database}\""
      " --test \"\${name}\" --")
  endif()
  # A list would lose empty arguments and split those with semicolons.
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last})
    string(APPEND words " \"\${ARGV${index}}\"")
  endforeach()
  cmake_language(EVAL CODE "_add_test(${words})")
endfunction()
