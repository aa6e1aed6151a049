sloprobe_layer(base
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::status absl::statusor absl::strings
         absl::time fmt::fmt Threads::Threads
  PRIVATE absl::cord CURL::libcurl icu_parts PkgConfig::idn2 spdlog::spdlog)
target_compile_definitions(sloprobe_base PRIVATE SLOPROBE_VERSION="${PROJECT_VERSION}")
