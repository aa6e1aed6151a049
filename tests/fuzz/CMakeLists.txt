add_executable(fuzz)
sloprobe_add_sources(fuzz ${CMAKE_CURRENT_SOURCE_DIR})

# Only the parsers of app, since the rest of it and exporter take minutes to compile.
target_sources(fuzz PRIVATE
  ${PROJECT_SOURCE_DIR}/app/import/csv.cc
  ${PROJECT_SOURCE_DIR}/app/import/csv_rows.cc
  ${PROJECT_SOURCE_DIR}/app/import/packed_rows.cc)
target_link_libraries(fuzz PRIVATE sloprobe_monitor nlohmann_json::nlohmann_json)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
