sloprobe_layer(exporter
  PUBLIC sloprobe_monitor PkgConfig::prometheus
  PRIVATE absl::strings nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::crypt ZLIB::ZLIB)
