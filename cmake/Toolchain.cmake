# Language level, warnings, sanitizers and the tools that make builds quick.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -D_FORTIFY_SOURCE=2 -fstack-protector-strong")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1 -D_GLIBCXX_ASSERTIONS")

# Designated initializers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 raises these inside std::string and std::optional on correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(SLOPROBE_WERROR)
  add_compile_options(-Werror)
endif()

if(SLOPROBE_SANITIZE)
  add_compile_options(-fsanitize=${SLOPROBE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SLOPROBE_SANITIZE})
endif()

if(SLOPROBE_SANITIZE MATCHES undefined)
  # This check opens a pipe, and so blames sound objects in the tests that use up all descriptors.
  add_compile_options(-fno-sanitize=vptr)
endif()

if(SLOPROBE_SANITIZE STREQUAL thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC warns that ThreadSanitizer cannot follow the fences in Asio.
  add_compile_options(-Wno-tsan)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed,--gc-sections,-z,relro,-z,now)
