# Adds the .cc files under `folder` to `target`, grouped by subfolder for unity builds.
function(sloprobe_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${parent})
    string(REPLACE / _ group ${group})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SLOPROBE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the current folder the library sloprobe_<name>. The other arguments are what it links.
function(sloprobe_layer name)
  add_library(sloprobe_${name} STATIC)
  sloprobe_add_sources(sloprobe_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(sloprobe_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(sloprobe_${name} ${ARGN})
endfunction()

# Compiles `file` into `target` as the std::string_view sloprobe::embedded::<symbol>.
# Declare it with `extern const std::string_view <symbol>;`.
function(sloprobe_embed target symbol file)
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} content)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace sloprobe::embedded {
extern const std::string_view @symbol@;
const std::string_view @symbol@ = R"embedded(@content@)embedded";
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP embedded)
endfunction()
