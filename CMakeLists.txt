cmake_minimum_required(VERSION 3.25)
project(sloprobe VERSION 0.1.0 DESCRIPTION "Synthetic prober and SLO exporter" LANGUAGES CXX)

option(SLOPROBE_TESTS "Build the unit tests" OFF)
option(SLOPROBE_FUZZ "Build the fuzzer, which needs Clang; see scripts/fuzz" OFF)
option(SLOPROBE_BENCH "Build the programs that scripts/bench compares sloprobe with" OFF)
option(SLOPROBE_WERROR "Treat warnings as errors" OFF)
option(SLOPROBE_UNITY "Compile each folder as one unit: fastest from cold, slower after an edit" ON)
set(SLOPROBE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layer.cmake)

# In order: a layer includes only from those before it.
foreach(layer base slo config prober monitor exporter app)
  add_subdirectory(${layer})
endforeach()

include(cmake/Packaging.cmake)

if(SLOPROBE_BENCH)
  add_subdirectory(bench)
endif()

if(SLOPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SLOPROBE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
