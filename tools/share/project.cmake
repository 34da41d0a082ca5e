# Measures a project that does not know of blkflow:
#
#     cmake -B build -DCMAKE_PROJECT_INCLUDE="$(pkg-config --variable=cmake blkflow)"
#
# CMake reads this after each project(), and only the first counts.
if(NOT TARGET blkflow::blkflow)
  include("${CMAKE_CURRENT_LIST_DIR}/blkflowConfig.cmake")
  add_compile_options("${blkflow_FLAGS}")
  blkflow_record_tests()
endif()
