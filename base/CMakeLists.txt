sloprobe_layer(base
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::status absl::statusor absl::time fmt::fmt
         Threads::Threads
  PRIVATE spdlog::spdlog)
target_compile_definitions(sloprobe_base PRIVATE SLOPROBE_VERSION="${PROJECT_VERSION}")
