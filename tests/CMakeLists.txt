find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)

# One program for each layer: tests/slo/ becomes slo_test.
foreach(layer base slo config prober monitor exporter app)
  if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
    continue()
  endif()
  add_executable(${layer}_test)
  sloprobe_add_sources(${layer}_test ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
  target_link_libraries(${layer}_test PRIVATE sloprobe_${layer} GTest::gmock_main rapidcheck)
  add_dependencies(unit_tests ${layer}_test)
  gtest_discover_tests(${layer}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
