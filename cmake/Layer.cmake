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

# Compiles the other arguments, which are files, into `target` as sloprobe::embedded::<symbol>: a
# std::span of pairs of std::string_view, each a file's name and its content.
function(sloprobe_embed_files target symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(entries "")
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    file(READ ${file} content)
    string(APPEND entries "{\"${name}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <span>
#include <string_view>
#include <utility>
namespace sloprobe::embedded {
using File = std::pair<std::string_view, std::string_view>;
constexpr File @symbol@_files[] = {@entries@};
extern const std::span<const File> @symbol@;
const std::span<const File> @symbol@ = @symbol@_files;
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP embedded)
endfunction()
